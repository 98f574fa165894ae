#include "gate/gate.h"

#include "common/child.h"
#include "common/path.h"
#include "common/terminal.h"
#include "gate/padding.h"
#include "read/store.h"

#include <errno.h>
#include <glob.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    GATE_QUIET_SECONDS = 3600 // for a run that loads nothing, and only reads files
};

static const char *gate_file(const struct gate *gate) {
    const char *file = gate_setting(gate, "file");
    return file ? file : "";
}

// `command` is the checker's command and its first options, with spaces between them.
static const char *const *gate_command_line(const struct gate *gate, const char *command,
                                            const struct strings *options) {
    struct strings argv = {0}, first = strings_words(gate->arena, command, " ");
    strings_add(gate->arena, &argv, gate->checker);
    strings_add_all(gate->arena, &argv, &first);
    strings_add_all(gate->arena, &argv, options);
    strings_add(gate->arena, &argv, gate_file(gate));
    strings_add(gate->arena, &argv, NULL);
    return argv.items;
}

static struct child_result run_checker_quietly(const struct gate *gate, const char *command,
                                               const struct strings *options) {
    struct child_request request = {.argv = gate_command_line(gate, command, options),
                                    .seconds = GATE_QUIET_SECONDS,
                                    .whole = true};
    return child_run(gate->arena, &request);
}

// The report goes straight to the build's terminal. True only if the file has passed.
static bool verify_aloud(const struct gate *gate, const struct strings *options) {
    char *const *argv = (char *const *)gate_command_line(gate, "verify", options);
    pid_t child = 0;
    int status = 0;
    signal(SIGCHLD, SIG_DFL); // if it was inherited as ignored, the exit status would be lost
    int error = posix_spawnp(&child, argv[0], NULL, NULL, argv, environ);
    if (error) {
        fprintf(stderr, "bridgecheck: cannot start itself: %s\n", strerror(error));
        return false;
    }
    return TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child && WIFEXITED(status) &&
           WEXITSTATUS(status) == 0;
}

// Whether CMake's padding is the only empty run-path entry of the file and of all that it loads.
static bool only_padding_is_empty(const struct gate *gate) {
    struct store store = {.arena = gate->arena, .lookups_only = true};
    const struct object *object = store_open(&store, gate_file(gate));
    const char *build_tree = gate_setting(gate, "build_tree");
    bool padded = object && !object->defect.cause && build_tree &&
                  padding_is_cmakes(gate->arena, object->runpath ? object->runpath : object->rpath,
                                    build_tree);
    store_close(&store);
    if (!padded)
        return false;
    struct strings search = gate_search_options(gate);
    struct child_result run = run_checker_quietly(gate, "verify --lines", &search);
    struct records records = lines_parse(gate->arena, text_string(&run.output));
    for (size_t i = 0; i < records.count; i++) {
        const struct strings *record = &records.items[i]; // finding, severity, code, cause, file
        if (string_equal(record->items[0], "finding") &&
            string_equal(lines_field(record, 2), "unsafe-rpath") &&
            string_equal(lines_field(record, 3), "empty") &&
            !string_equal(lines_field(record, 4), gate_file(gate)))
            return false;
    }
    return run.end == CHILD_EXITED && run.code <= 1;
}

// A pass without LOAD or IMPORT proves less than the project asked for, so its verdict says so.
static void say_skipped_checks(const struct gate *gate) {
    static const char *const checks[][2] = {{"LOAD", "load"}, {"IMPORT", "import"}};
    const char *why = gate_setting(gate, "why_not_run");
    for (size_t i = 0; why && i < COUNT_OF(checks); i++)
        if (string_equal(gate_setting(gate, checks[i][0]), "TRUE"))
            terminal_printf(&(struct terminal){stdout, false}, STYLE_PLAIN,
                            "-- %s: the %s check was skipped, since %s. Run `bridgecheck verify "
                            "--%s` on it where it will be used.\n",
                            path_name(gate_file(gate)), checks[i][1], why, checks[i][1]);
}

static bool host_has_card(void) {
    glob_t cards = {0};
    bool found = glob("/dev/{iluvatar,nvidia}[0-9]*", GLOB_BRACE, NULL, &cards) == 0;
    globfree(&cards);
    return found;
}

int gate_verify_built(const struct gate *gate) {
    struct strings options = gate_verify_options(gate, true);
    struct strings without_load = gate_verify_options(gate, false);
    if (only_padding_is_empty(gate)) {
        strings_add(gate->arena, &options, "--ignore=unsafe-rpath/empty");
        strings_add(gate->arena, &without_load, "--ignore=unsafe-rpath/empty");
    }
    if (verify_aloud(gate, &options)) {
        say_skipped_checks(gate);
        return 0;
    }
    // The want of a card may be the cause if the file passes every check that runs nothing.
    if (without_load.count == options.count || host_has_card())
        return 1;
    struct child_result unloaded = run_checker_quietly(gate, "verify", &without_load);
    if (child_succeeded(&unloaded))
        puts("It failed only when it was loaded, and this host has no card. If a library needs one "
             "to load, configure with -DIXBRIDGE_LOAD_CHECK=OFF, and run ixbridge-trial on the "
             "card.");
    return 1;
}

int gate_verify_staged(const struct gate *gate) {
    struct strings options = gate_verify_options(gate, true);
    gate_add_install_options(gate, &options);
    if (!verify_aloud(gate, &options))
        return 1;
    say_skipped_checks(gate);
    return 0;
}

int gate_explain_rejected(const struct gate *gate) {
    struct strings options = gate_verify_options(gate, false);
    return verify_aloud(gate, &options) ? 0 : 1;
}

int gate_list_loaded(const struct gate *gate) {
    struct strings search = gate_search_options(gate), paths = {0};
    struct child_result run = run_checker_quietly(gate, "deps --lines", &search);
    struct records records = lines_parse(gate->arena, text_string(&run.output));
    for (size_t i = 0; i < records.count; i++) {
        const char *path = lines_field(&records.items[i], 2); // library, name, path
        if (path && string_equal(records.items[i].items[0], "library"))
            strings_add(gate->arena, &paths, path);
    }
    fputs(strings_join(gate->arena, &paths, ";"), stdout);
    return run.end == CHILD_EXITED && run.code <= 1 ? 0 : 1;
}

static int run_gate_step(const struct gate *gate, const char *step) {
    if (string_equal(step, "verify-built"))
        return gate_verify_built(gate);
    if (string_equal(step, "verify-staged"))
        return gate_verify_staged(gate);
    if (string_equal(step, "explain-rejected"))
        return gate_explain_rejected(gate);
    if (string_equal(step, "list-loaded"))
        return gate_list_loaded(gate);
    fputs("bridgecheck: " GATE_WORD " is for ixbridge's CMake modules\n", stderr);
    return 2;
}

int gate_main(int argc, char **argv) {
    struct arena arena = {0};
    struct gate gate = {.arena = &arena, .checker = argv[0]};
    for (int i = 3; i < argc; i++)
        strings_add(&arena, &gate.settings, argv[i]);
    int status = run_gate_step(&gate, argv[2]);
    arena_release(&arena);
    return fflush(stdout) == 0 ? status : 2;
}
