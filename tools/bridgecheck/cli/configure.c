#include "cli/configure.h"

#include "common/file.h"
#include "judge/verify.h"
#include "probe/inspector.h"
#include "probe/job.h"
#include "probe/questions.h"

static struct call *inspecting;
static const char *refusal_of_inspection;

// Starts the call anew as that command. Files stay open for as long as the command is the same.
static struct call *begin_inspection(const struct command *command) {
    struct call *call = inspecting;
    if (call->command != command) {
        store_close(&call->store);
        call->store =
            (struct store){.arena = call->arena, .lookups_only = command == &probe_command};
    }
    *call = (struct call){.arena = call->arena,
                          .command = command,
                          .output = call->output,
                          .refusal = &refusal_of_inspection,
                          .report = {.arena = call->arena, .store = &call->store},
                          .store = call->store,
                          .system = {.store = &call->store}};
    return call;
}

static const struct report *inspect_exports(const struct strings *files,
                                            struct libraries *libraries) {
    struct call *call = begin_inspection(&probe_command);
    struct scan scan;
    if (!call_scan(call, files, SCAN_TO_READ, &scan))
        return NULL;
    *libraries = scan.sound;
    return &call->report;
}

static void add_values(struct call *call, const char *option, const struct strings *values) {
    for (size_t i = 0; i < values->count; i++)
        call_add_value(call, option, values->items[i]);
}

static const struct report *inspect_loading(const struct load_question *question,
                                            const struct closure **closure) {
    struct call *call = begin_inspection(&verify_command);
    add_values(call, "library-path", &question->folders);
    add_values(call, "provided", &question->provided);
    add_values(call, "preload", &question->preloads);
    if (*question->sysroot)
        call_add_value(call, "sysroot", question->sysroot);
    strings_add(call->arena, &call->operands, question->library);
    struct scan scan;
    if (!call_set_up_system(call) || !call_scan(call, &call->operands, SCAN_TO_VERIFY_ANY, &scan))
        return NULL;
    struct manifest no_entries = {0};
    struct demands demands = {.manifest = &no_entries};
    for (size_t i = 0; i < scan.sound.count; i++)
        verify_file(&call->report, &call->system, &demands, scan.sound.items[i]);
    if (closure && scan.sound.count)
        *closure = closure_build(call->arena, &call->system, scan.sound.items[0]);
    return &call->report;
}

static const char *inspection_refusal(void) {
    return refusal_of_inspection;
}

static void run_step(struct job *job, const char *step) {
    question_function *answer = question_named(step);
    if (answer)
        answer(job, request_value(&job->request, "text"));
    else if (string_equal(step, "symbols"))
        job_check_symbols(job);
    else if (string_equal(step, "variants"))
        job_check_variants(job);
    else if (string_equal(step, "sysroot"))
        job_place_in_sysroot(job);
    else
        job_refuse(job, "there is no step '%s'.", step);
    job_set_watched(job);
}

enum status configure_main(struct call *call, int count, char **words) {
    static const struct inspector inspector = {inspect_exports, inspect_loading,
                                               inspection_refusal};
    inspecting = call;
    struct job job = {
        .arena = call->arena, .inspector = &inspector, .answer = {.arena = call->arena}};
    const char *request = count == 3 ? file_read(job.arena, words[1], NULL) : NULL;
    if (!request || !request_parse(job.arena, request, &job.request))
        return call_refuse(call, "arguments", CONFIGURE_WORD " is for ixbridge's CMake modules");
    run_step(&job, words[0]);
    const char *error = job.refusal ? job.refusal : file_write(words[2], &job.answer);
    if (error)
        fputs(error, stderr);
    return error ? STATUS_FAILS : STATUS_HOLDS;
}
