#include "judge/launch.h"

#include "common/lines.h"
#include "common/path.h"
#include "trial_settings.h"

#include <stdlib.h>
#include <unistd.h>

#define SELF "/proc/self/exe"

static const char PYTHON_SHIM[] =
    "import ctypes, os, sys\n"
    "words = [os.fsencode(word) for word in sys.argv[2:]]\n"
    "argv = (ctypes.c_char_p * len(words))(*words)\n"
    "ctypes.CDLL(sys.argv[1]).ixbridge_trial_worker(len(words), argv)\n";

// In the library folder of the build tree or of the install that this program is in; or NULL.
static const char *find_beside(struct arena *arena, const char *name) {
    const char *self = path_real(arena, SELF);
    const char *routes[] = {TRIAL_BUILD_LIBDIR, TRIAL_INSTALL_LIBDIR};
    for (size_t i = 0; self && i < COUNT_OF(routes); i++) {
        const char *folder =
            *routes[i] == '/' ? routes[i] : path_join(arena, path_folder(arena, self), routes[i]);
        const char *path = path_real(arena, path_join(arena, folder, name));
        if (path)
            return path;
    }
    return NULL;
}

void launch_prepare(struct trial *trial) {
    const struct options *options = trial->options;
    trial->library = options->library ? path_real(trial->arena, options->library)
                                      : find_beside(trial->arena, TRIAL_SONAME);
    if (!trial->library && options->library)
        give_up("--library %s: there is no such file", options->library);
    if (!trial->library)
        trial->library = TRIAL_SONAME;
    trial->python = options->python;
    if (!trial->python && access(TRIAL_LIBPYTHON, R_OK) == 0)
        trial->libpython = TRIAL_LIBPYTHON;
    else if (!trial->python && *TRIAL_PYTHON)
        trial->python = TRIAL_PYTHON;
}

struct job launch_job(const struct trial *trial, const char *kind, enum operator_id op) {
    const struct clocks *clocks = &trial->clocks;
    return (struct job){.kind = kind,
                        .library = trial->library,
                        .libpython = trial->libpython ? trial->libpython : "",
                        .op = op,
                        .seconds = trial->options->seconds,
                        .seed = trial->options->seed,
                        .host_clock = clocks->for_host ? clocks->for_host : "",
                        .card_clock = clocks->for_card ? clocks->for_card : "",
                        .shapes = trial->shapes};
}

static struct strings worker_command(const struct trial *trial) {
    struct arena *arena = trial->arena;
    struct strings command = {0};
    if (!trial->python) {
        const char *self = path_real(arena, SELF);
        strings_add(arena, &command, self ? self : SELF);
        strings_add(arena, &command, WORKER_FLAG);
        return command;
    }
    const char *module = find_beside(arena, TRIAL_MODULE);
    if (!module)
        give_up("the bridge must be loaded inside %s, but " TRIAL_MODULE " is not in the library "
                "folder. Install ixbridge's runtime component again",
                trial->python);
    // -I keeps a ctypes.py in the working folder from being imported.
    const char *words[] = {trial->python, "-I", "-c", PYTHON_SHIM, module};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        strings_add(arena, &command, words[i]);
    return command;
}

// What follows the last newline was cut short, and is left out.
static struct records parse_reply(struct arena *arena, const struct text *reply) {
    const char *text = text_string(reply);
    const char *end = strrchr(text, '\n');
    return lines_parse(arena, arena_copy(arena, text, end ? (size_t)(end - text) : 0));
}

// A worker limits each step with SIGALRM. This limit is for when a library has taken that signal
// over.
static double backstop_seconds(const struct job *job) {
    size_t calls = (job->candidates.count + 1) * job->shapes.count * TIMING_ROUNDS;
    return 2 * SETUP_SECONDS + job->seconds * (double)calls;
}

static struct strings worker_environment(struct arena *arena, const char *profile) {
    struct strings changes = {0};
    strings_add(arena, &changes, "IXBRIDGE_STRICT");
    // The first-call check would keep a wrong candidate from being tried.
    strings_add(arena, &changes, "IXBRIDGE_CHECK=0");
    if (profile)
        strings_add(arena, &changes, arena_printf(arena, "IXBRIDGE_PROFILE=%s", profile));
    // A thread pool that spins after its turn would take the cores from the next candidate.
    if (!getenv("OMP_WAIT_POLICY"))
        strings_add(arena, &changes, "OMP_WAIT_POLICY=passive");
    if (!getenv("OPENBLAS_THREAD_TIMEOUT"))
        strings_add(arena, &changes, "OPENBLAS_THREAD_TIMEOUT=4");
    return changes;
}

struct answer launch(const struct trial *trial, const struct job *job, const char *profile) {
    struct arena *arena = trial->arena;
    struct strings command = worker_command(trial);
    job_to_arguments(arena, job, &command);
    strings_add(arena, &command, NULL);
    struct child_request request = {.argv = command.items,
                                    .environment = worker_environment(arena, profile),
                                    .seconds = backstop_seconds(job)};

    struct answer answer = {.child = child_run(arena, &request)};
    struct records records = parse_reply(arena, &answer.child.reply);
    for (size_t number = 0; number < records.count; number++) {
        const struct strings *fields = &records.items[number];
        struct record record;
        for (size_t i = 0; i < RECORD_FIELDS; i++)
            record.field[i] = i < fields->count ? fields->items[i] : "";
        answer.finished |= record_is(&record, "finished");
        if (record_is(&record, "fatal"))
            answer.fatal = record.field[1];
        LIST_PUSH(arena, &answer.records, record);
    }
    return answer;
}

const char *answer_failure(struct arena *arena, const struct answer *answer) {
    if (answer->fatal)
        return answer->fatal;
    const char *words = child_last_line(arena, &answer->child.errors);
    return arena_printf(arena, "its process %s%s%.200s", child_describe(arena, &answer->child),
                        *words ? " after printing: " : "", words);
}

size_t record_index(const struct record *record, int index, size_t limit) {
    size_t value = strtoul(record->field[index], NULL, 10);
    return value < limit ? value : 0;
}
