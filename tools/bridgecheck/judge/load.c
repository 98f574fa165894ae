// --load and --import: the real loader's word, from a child process.
#include "judge/checks.h"

#include "common/child.h"
#include "common/path.h"
#include "judge/child_load.h"
#include "judge/last_words.h"
#include "read/version.h"
#include "resolve/extension.h"
#include "resolve/python.h"

#include <fnmatch.h>
#include <unistd.h>

extern const char open_in_python[]; // the text of open_in_python.py

// Importing torch from a cold disk takes most of a minute. A module can import it without linking
// it, so every import gets that long.
enum {
    PLAIN_SECONDS = 20,
    TORCH_SECONDS = 180
};

struct attempt {
    const char *option, *code; // "--load" and "load-failed", or the same for import
    const struct closure *closure;
    struct strings argv, environment;
};

static const char *skip_attempt(struct report *report, const struct attempt *attempt,
                                struct finding note) {
    note.severity = SEVERITY_WARNING;
    note.code = "skipped";
    note.file = attempt->closure->target->library.path;
    note.subject = attempt->option;
    note.message = arena_printf(report->arena, "%s was skipped: %s", attempt->option, note.message);
    report_add(report, &note);
    return "skipped";
}

// Where the real loader finds the file: a member of a stage is still in its stage.
static const char *path_to_open(const struct closure *closure, const struct loaded *loaded) {
    return path_absolute(closure->search.arena, loaded->member && loaded->member->source
                                                    ? loaded->member->source
                                                    : loaded->library.path);
}

static bool is_needed_by_absolute_path(const struct loaded *loaded) {
    return strings_contain(&loaded->loader->library.object->needed, loaded->library.path);
}

// NULL if the real loader can be led to every file.
static const char *why_out_of_reach(const struct closure *closure) {
    for (size_t i = 0; i < closure->objects.count; i++) {
        const struct loaded *loaded = closure->objects.items[i];
        if (!loaded->member)
            continue;
        if (!loaded->member->source)
            return "a package is only read, and not installed";
        if (version_is_glibcs(loaded->library.object))
            return "the stage has a glibc of its own";
        // LD_LIBRARY_PATH leads the loader into the stage, but a path or a DT_RPATH comes before
        // it.
        const char *rpath = loaded->loader ? loaded->loader->library.object->rpath : NULL;
        if ((loaded->loader && loaded->place.rule == RULE_PATH &&
             is_needed_by_absolute_path(loaded)) ||
            (loaded->place.rule == RULE_RPATH && rpath && !strstr(rpath, "ORIGIN") &&
             access(loaded->library.path, F_OK) == 0))
            return arena_printf(closure->search.arena,
                                "the loader would open %s, and not the staged copy",
                                loaded->library.path);
    }
    return NULL;
}

// The folders that a staged file would find its libraries in, once it is in its place.
static void add_staged_folders(const struct closure *closure, struct strings *folders) {
    struct arena *arena = closure->search.arena;
    for (size_t i = 0; i < closure->objects.count; i++) {
        const struct loaded *loaded = closure->objects.items[i];
        const struct member *entry = store_entry(closure->search.store, loaded->library.path);
        if (!loaded->loader ||
            !(loaded->member ||
              (loaded->place.owner && store_member(closure->search.store, loaded->place.owner))))
            continue;
        const char *path = entry && entry->source ? entry->source : path_to_open(closure, loaded);
        strings_add_once(arena, folders, path_folder(arena, path_normal(arena, path)));
    }
}

// Why nothing can be run here. The cause is NULL if it can.
static struct finding obstacle_to_running(const struct closure *closure) {
    struct arena *arena = closure->search.arena;
    struct strings provided = closure_provided(closure);
    const char *elsewhere = "run it on the target host";
    if (closure->search.store->sysroot ||
        !machine_equal(closure->search.platform->machine, machine_own()))
        return (struct finding){
            .cause = "foreign", .message = "the file is for another system", .hint = elsewhere};
    const char *out_of_reach = why_out_of_reach(closure);
    if (out_of_reach)
        return (struct finding){
            .cause = "package", .message = out_of_reach, .hint = "install it, and name its files"};
    if (provided.count)
        return (struct finding){.cause = "provided",
                                .message = arena_printf(arena, "this host lacks %s",
                                                        strings_join(arena, &provided, ", ")),
                                .hint = elsewhere};
    if (closure->system->host.object)
        return (struct finding){.cause = "host",
                                .message = "only its host program knows how to open it",
                                .hint = "have that program load it"};
    if (closure->target == closure->program)
        return (struct finding){
            .cause = "program", .message = "the file is a program", .hint = "run it instead"};
    for (size_t i = 0; i < closure->objects.count; i++)
        for (size_t n = 0; n < closure->objects.items[i]->needs.count; n++)
            if (closure->objects.items[i]->needs.items[n].refusal)
                return (struct finding){.cause = "bad-file",
                                        .message = "a library that it needs is bad",
                                        .hint = "mend that library first"};
    return (struct finding){0};
}

static struct strings child_environment(const struct closure *closure) {
    static const char *const ignored[] = {"LD_PRELOAD", "PYTHONPATH", "GLIBC_TUNABLES",
                                          "PYTHONNOUSERSITE=1"};
    struct arena *arena = closure->search.arena;
    const struct system *system = closure->system;
    struct strings changes = {0}, folders = {0};
    for (size_t i = 0; system->ignore_environment && i < COUNT_OF(ignored); i++)
        strings_add(arena, &changes, ignored[i]);
    add_staged_folders(closure, &folders);
    for (size_t i = 0; i < system->library_folders.count; i++)
        strings_add(arena, &folders, system->library_folders.items[i]);
    if (system_variable(system, "LD_LIBRARY_PATH"))
        strings_add(arena, &folders, system_variable(system, "LD_LIBRARY_PATH"));
    strings_add(arena, &changes,
                folders.count
                    ? arena_printf(arena, "LD_LIBRARY_PATH=%s", strings_join(arena, &folders, ":"))
                    : "LD_LIBRARY_PATH");
    return changes;
}

static struct strings preloaded_files(const struct closure *closure) {
    struct arena *arena = closure->search.arena;
    struct strings files = {0};
    for (size_t i = 0; i < closure->stages.count; i++) {
        const struct stage *stage = closure->stages.items[i];
        if (stage->kind == STAGE_PRELOAD && stage->own.count)
            strings_add(arena, &files, path_to_open(closure, stage->own.items[0]));
    }
    return files;
}

static void add_words(struct attempt *attempt, const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        strings_add(attempt->closure->search.arena, &attempt->argv, words[i]);
}

static void prepare_python(struct attempt *attempt, const char *action) {
    const struct closure *closure = attempt->closure;
    struct arena *arena = closure->search.arena;
    const char *path = path_to_open(closure, closure->target);
    bool torch_first =
        closure->torch.package ||
        (closure_needs_torch(closure) && !torch_ships(path) && !closure->system->before_torch);
    struct strings preloads = preloaded_files(closure);
    const char *const words[] = {closure->system->python->path,
                                 "-Bc",
                                 open_in_python,
                                 action,
                                 torch_first ? "torch" : "plain",
                                 path,
                                 extension_name(arena, path),
                                 arena_printf(arena, "%zu", preloads.count)};
    add_words(attempt, words, COUNT_OF(words));
    add_words(attempt, preloads.items, preloads.count);
}

// False if the files cannot be named to the shell.
static bool prepare_plain(struct attempt *attempt, const char *helper) {
    const struct closure *closure = attempt->closure;
    struct arena *arena = closure->search.arena;
    struct strings files = preloaded_files(closure);
    strings_add(arena, &files, path_to_open(closure, closure->target));
    if (helper) {
        add_words(attempt, (const char *const[]){helper, CHILD_LOAD_WORD}, 2);
        add_words(attempt, files.items, files.count);
        return true;
    }
    add_words(attempt, (const char *const[]){"/bin/sh", "-c", "echo done >&3"}, 3);
    strings_add(arena, &attempt->environment, "LD_BIND_NOW=1");
    strings_add(arena, &attempt->environment,
                arena_printf(arena, "LD_PRELOAD=%s", strings_join(arena, &files, ":")));
    return !strpbrk(strings_join(arena, &files, ""), " :");
}

struct reply {
    bool done;
    const char *error, *step, *shadow;
};

static struct reply read_reply(struct arena *arena, const struct child_result *result,
                               struct map *present) {
    struct reply reply = {0};
    struct strings lines = strings_split(arena, text_string(&result->reply), "\n");
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        reply.done |= string_equal(line, "done");
        if (string_starts(line, "error "))
            reply.error = last_words_of_exception(arena, line + strlen("error "));
        if (string_starts(line, "shadowed "))
            reply.shadow = line + strlen("shadowed ");
        if (string_starts(line, "step"))
            reply.step = strchr(line, ' ');
        if (present && string_starts(line, "has "))
            map_add(arena, present, line + strlen("has "), line);
    }
    return reply;
}

// What tells one error from another in a baseline. Paths and numbers differ from job to job.
static struct strings lasting_words(struct arena *arena, const char *error) {
    struct strings words = strings_words(arena, error, " \t"), kept = {0}, evidence = {0};
    for (size_t i = 0; i < words.count; i++)
        if (!strchr(words.items[i], '/') &&
            fnmatch("?(*[!A-Za-z0-9_])[0-9]*", words.items[i], FNM_EXTMATCH) != 0)
            strings_add(arena, &kept, words.items[i]);
    strings_add(arena, &evidence, strings_join(arena, &kept, " "));
    return evidence;
}

static struct finding describe_failure(struct arena *arena, const struct child_result *result,
                                       struct reply reply) {
    const char *during = reply.step ? arena_printf(arena, " in%s", reply.step) : "";
    if (reply.error)
        return (struct finding){.cause = "error",
                                .message = arena_printf(arena, "failed%s: %s", during, reply.error),
                                .hint = "mend the other findings first; if there is none, the "
                                        "fault is in code that runs as it loads",
                                .evidence = lasting_words(arena, reply.error)};
    const char *last = last_words_of_crash(arena, &result->errors);
    bool hung = result->end == CHILD_TIMED_OUT, crashed = result->end == CHILD_SIGNALLED;
    return (struct finding){
        .cause = hung      ? "timeout"
                 : crashed ? "crash"
                           : "exit",
        .message = arena_printf(arena, "failed%s: the child %s%s%s", during,
                                child_describe(arena, result), *last ? ", saying: " : "", last),
        .hint = hung ? "see what its start-up code waits for, or raise --timeout"
                     : "load it under a debugger to see which start-up code ends the process"};
}

static const char *run_attempt(struct report *report, struct attempt *attempt, double seconds,
                               struct map *present) {
    struct arena *arena = attempt->closure->search.arena;
    strings_add(arena, &attempt->argv, NULL);
    bool may_load_torch =
        string_equal(attempt->option, "--import") || closure_needs_torch(attempt->closure);
    struct child_request request = {.argv = attempt->argv.items,
                                    .environment = attempt->environment,
                                    .seconds = seconds > 0      ? seconds
                                               : may_load_torch ? TORCH_SECONDS
                                                                : PLAIN_SECONDS};
    struct child_result result = child_run(arena, &request);
    struct reply reply = read_reply(arena, &result, present);
    const char *target = path_to_open(attempt->closure, attempt->closure->target);
    if (strstr(text_string(&result.errors),
               arena_printf(arena, "'%s' from LD_PRELOAD cannot", target)))
        reply.error = child_last_line(arena, &result.errors);
    if (reply.shadow)
        report_shadowed_module(report, attempt->closure, reply.shadow);
    if (reply.done && !reply.error && child_succeeded(&result))
        return reply.shadow ? "shadowed" : "passed";
    struct finding finding = describe_failure(arena, &result, reply);
    finding.code = attempt->code;
    finding.file = attempt->closure->target->library.path;
    finding.subject = path_name(finding.file);
    finding.message = arena_printf(arena, "%s %s", attempt->option, finding.message);
    report_add(report, &finding);
    return "failed";
}

const char *check_load(struct report *report, const struct closure *closure,
                       const struct demands *demands, const struct triage *triage) {
    struct attempt attempt = {"--load", "load-failed", closure, {0}, child_environment(closure)};
    struct finding obstacle = obstacle_to_running(closure);
    if (obstacle.cause)
        return skip_attempt(report, &attempt, obstacle);
    if (closure->system->python)
        prepare_python(&attempt, "load");
    else if (triage->python.count)
        return skip_attempt(report, &attempt,
                            (struct finding){.cause = "python",
                                             .message = "it needs an interpreter's symbols",
                                             .hint = "pass --python EXE"});
    else if (!prepare_plain(&attempt, demands->load_helper))
        return skip_attempt(
            report, &attempt,
            (struct finding){.cause = "static",
                             .message =
                                 "a static bridgecheck cannot load a path with a space or colon",
                             .hint = "pass --python EXE, or move the file"});
    return run_attempt(report, &attempt, demands->seconds, NULL);
}

const char *check_import(struct report *report, const struct closure *closure,
                         const struct demands *demands, struct map *present) {
    struct attempt attempt = {
        "--import", "import-failed", closure, {0}, child_environment(closure)};
    struct finding obstacle = obstacle_to_running(closure);
    if (obstacle.cause)
        return skip_attempt(report, &attempt, obstacle);
    prepare_python(&attempt, is_operator_library(closure) ? "load" : "import");
    for (size_t i = 0; i < demands->manifest->entries.count; i++) {
        const char *attribute = demands->manifest->entries.items[i].entry.attribute;
        add_words(&attempt, &attribute, attribute != NULL);
    }
    return run_attempt(report, &attempt, demands->seconds, present);
}

void check_any_loaded(struct report *report, const struct demands *demands) {
    for (size_t i = 0; i < report->files.count; i++)
        if (report->files.items[i].load)
            return;
    if (demands->load && report->files.count && !report->failures)
        report_add(report,
                   &(struct finding){.severity = SEVERITY_WARNING,
                                     .code = "skipped",
                                     .cause = "program",
                                     .subject = "--load",
                                     .message = "--load was skipped: there are only programs",
                                     .hint = "run them instead"});
}
