#include "core/profile_binding.h"
#include "worker/api.h"
#include "worker/card.h"
#include "worker/jobs.h"
#include "worker/reply.h"

#include <link.h>

static int describe_library(struct dl_phdr_info *object, size_t size, void *unused) {
    (void)size;
    (void)unused;
    const char *slash = strrchr(object->dlpi_name, '/');
    char fingerprint[FINGERPRINT_SIZE];
    if (slash && library_is_bound(slash + 1) && library_fingerprint(object->dlpi_name, fingerprint))
        reply("library\t%s\t%s", slash + 1, fingerprint);
    return 0;
}

static unsigned serving_cases(enum operator_id op, const char *name) {
    unsigned cases = 0;
    for (int index = 0; index < CASE_COUNT; index++) {
        const char *step = NULL;
        for (size_t i = 0; (step = api.case_candidate(operator_name(op), case_name(index), i)); i++)
            cases |= (unsigned)string_equal(step, name) << index;
    }
    return cases;
}

static void describe_candidates(enum operator_id id) {
    const char *op = operator_name(id);
    const char *name = NULL;
    for (size_t i = 0; (name = api.candidate_name(op, i)) != NULL; i++) {
        const char *symbol = api.candidate_fact(op, name, "symbol");
        const char *library = api.candidate_fact(op, name, "library");
        reply("candidate\t%s\t%s\t%s\t%u\t%s\t%s", op, name,
              api.candidate_fact(op, name, "provider"), serving_cases(id, name),
              symbol ? symbol : "", library ? library : "");
    }
}

void job_describe(void) {
    for (const char *line = api.build_record(); *line; line += *line == '\n') {
        int length = (int)strcspn(line, "\n");
        reply("record\t%.*s", length, line);
        line += length;
    }
    static const char *const keys[] = {"source", "install-path", "fault"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (api.profile_fact(keys[i]))
            reply("fact\t%s\t%s", keys[i], api.profile_fact(keys[i]));
    if (card_has_runtime())
        reply("fact\truntime\tcuda");
    dl_iterate_phdr(describe_library, NULL);
    for (enum operator_id op = 0; op < OPERATOR_COUNT; op++)
        describe_candidates(op);
}
