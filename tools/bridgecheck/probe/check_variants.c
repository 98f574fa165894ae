// check_bridge_variants(): tries each variant in order.
#include "common/path.h"
#include "probe/memory.h"
#include "probe/variants.h"

#include <unistd.h>

// What the variants of one call share.
struct attempts {
    struct job *job;
    const struct variants_call *call;
    struct project_commands project;
    const char *source;
    struct strings depends;
};

struct outcome_of_variant {
    const char *reason; // NULL if it works
    const char *output;
};

static const char *source_of_variants(struct job *job, const struct variants_call *call) {
    struct arena *arena = job->arena;
    if (variants_has(call, "SOURCE")) {
        const char *file = job_source_path(job, variants_value(call, "SOURCE"));
        if (access(file, F_OK) != 0 || path_is_folder(file))
            job_refuse(job, "the SOURCE %s does not exist.", file);
        return file;
    }
    const char *code = variants_value(call, "CODE"), *extension = variants_value(call, "EXTENSION");
    extension += *extension == '.';
    if (!*code)
        job_refuse(job, "CODE is empty.");
    if (!*extension)
        extension = string_equal(variants_value(call, "LANGUAGE"), "C") ? "c" : "cpp";
    const char *name = arena_printf(arena, "variant.%s", extension);
    job->folder = path_join(arena, job_path(job, "variants"), memory_name(arena, code));
    job_write(job, name, arena_printf(arena, "%s\n", code));
    return path_join(arena, job->folder, name);
}

static struct strings depends_of_variants(const struct attempts *attempts) {
    struct arena *arena = attempts->job->arena;
    struct strings given = variants_words(attempts->call, "DEPENDS"), files = {0};
    given = request_split_list(arena, strings_join(arena, &given, ";"));
    strings_add(arena, &files, attempts->source);
    for (size_t i = 0; i < given.count; i++)
        strings_add(arena, &files, job_source_path(attempts->job, given.items[i]));
    return files;
}

static struct outcome_of_variant try_variant(const struct attempts *attempts,
                                             const struct variant *variant) {
    struct job *job = attempts->job;
    if (variants_use_project_compiler(attempts->call, variant) && attempts->project.problem)
        return (struct outcome_of_variant){attempts->project.problem, ""};
    struct strings commands =
        variant_commands(job->arena, attempts->call, variant, attempts->source, &attempts->project);
    const char *built = NULL;
    struct outcome_of_variant outcome = {variant_build(job, &commands, &attempts->depends, &built),
                                         ""};
    if (!outcome.reason && variants_has(attempts->call, "RUN"))
        outcome.reason = variant_run(job, attempts->call, built, &outcome.output);
    return outcome;
}

static void try_all_variants(const struct attempts *attempts) {
    struct job *job = attempts->job;
    struct arena *arena = job->arena;
    const struct variants_call *call = attempts->call;
    const char *reference = variants_value(call, "REFERENCE");
    bool compares = *reference || variants_has(call, "EXPECT");
    struct outcome_of_variant expected = {NULL, string_trim(arena, variants_value(call, "EXPECT"))};
    for (size_t i = 0; i < call->variants.count; i++)
        if (string_equal(call->variants.items[i].name, reference))
            expected = try_variant(attempts, &call->variants.items[i]);

    struct strings working = {0};
    for (size_t i = 0; i < call->variants.count; i++) {
        const char *name = call->variants.items[i].name;
        struct outcome_of_variant outcome = {NULL, ""};
        bool skipped = variants_has(call, "FIRST") && working.count;
        if (skipped) {
            outcome.reason = arena_printf(arena, "not tried, since %s works", working.items[0]);
        } else if (string_equal(name, reference)) {
            outcome = expected;
        } else if (expected.reason) {
            outcome.reason =
                arena_printf(arena, "its reference %s failed: %s", reference, expected.reason);
        } else {
            outcome = try_variant(attempts, &call->variants.items[i]);
            if (!outcome.reason && compares)
                outcome.reason = variant_difference(arena, outcome.output, expected.output,
                                                    *reference ? reference : "EXPECT");
        }
        if (!outcome.reason)
            strings_add(arena, &working, name);
        if (!skipped)
            job_announce(job, "Trying %s as %s - %s%s", call->variable, name,
                         outcome.reason ? "no: " : "works", outcome.reason ? outcome.reason : "");
        job_return(job, call->variable, arena_printf(arena, "_%s_REASON", name), outcome.reason);
        job_return(job, call->variable, arena_printf(arena, "_%s_OUTPUT", name), outcome.output);
    }
    job_return(job, call->variable, "", strings_join(arena, &working, ";"));
}

void job_check_variants(struct job *job) {
    struct variants_call call = variants_read(job);
    if (job->refusal)
        return;
    struct attempts attempts = {
        .job = job, .call = &call, .source = source_of_variants(job, &call)};
    bool needs_project = false;
    for (size_t i = 0; i < call.variants.count; i++)
        needs_project |= variants_use_project_compiler(&call, &call.variants.items[i]);
    // Printing the project's commands costs a try_compile(), so CMake does it only when told to.
    if (needs_project && !request_values(&job->request, "printed").count) {
        job_set(job, "needs_project_commands", "TRUE");
        return;
    }
    attempts.project = commands_read(&job->request, false);
    attempts.depends = depends_of_variants(&attempts);
    if (!job->refusal)
        try_all_variants(&attempts);
}
