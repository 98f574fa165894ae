#include "cli/command.h"

#include "common/path.h"
#include "doctor/rules.h"
#include "doctor/show.h"

#include <unistd.h>

enum {
    DOCTOR_SECONDS = 180
};

static const struct option_spec doctor_options[] = {
    {"corex", 0, "DIR", "the SDK's root, as CoreX_ROOT names it"},
    {"ixformer", 0, "DIR", "ixformer's package folder, as Ixformer_ROOT names it"},
    {"python", 0, "EXE", "the interpreter whose torch and ixformer are meant"},
    {"arch", 0, "NAME", "the device architecture, if not that of the cards"},
    {"match", 'e', "TEXT", "list the Python functions and torch.ops that hold TEXT (default: MoE)"},
    {"sysroot", 0, "DIR", "look for /usr/local/corex and the other usual roots under DIR"},
    {"timeout", 0, "SECONDS", "the time limit of each program that is run (default: 180)"},
    {0},
};

static void show_step(const char *step) {
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "\r\033[K%s", step ? step : "");
}

static bool check_named_paths(struct call *call) {
    static const char *const folders[] = {"corex", "ixformer", "sysroot"};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *path = call_value(call, folders[i]);
        if (path && !path_is_folder(path))
            return call_reject(call, "path", "--%s %s: there is no such folder", folders[i], path);
    }
    const char *python = call_value(call, "python");
    return !python || path_of_program(call->arena, python) ||
           call_reject(call, "path", "--python %s: there is no such program", python);
}

static enum status run_doctor(struct call *call) {
    struct strings architectures = call_values(call, "arch");
    const char *sysroot = call_value(call, "sysroot");
    struct doctor_request request = {.corex = call_value(call, "corex"),
                                     .ixformer = call_value(call, "ixformer"),
                                     .python = call_value(call, "python"),
                                     .arch = strings_join(call->arena, &architectures, ","),
                                     .sysroot = sysroot ? path_real(call->arena, sysroot) : NULL,
                                     .patterns = call_values(call, "match")};
    if (call->operands.count > 0)
        return call_refuse(call, "arguments", "doctor takes no path; use --corex or --ixformer");
    if (!check_named_paths(call) || !call_read_timeout(call, &request.seconds))
        return STATUS_USAGE;
    if (request.seconds == 0)
        request.seconds = DOCTOR_SECONDS;
    if (request.patterns.count == 0)
        request.patterns = strings_words(call->arena, "moe expert topk_softmax group_gemm", " ");

    struct survey survey = survey_host(&call->report, &call->store, &request, show_step);
    struct output *output = &call->output;
    output_begin(output, survey.ok);
    if (output->format == FORMAT_TEXT)
        show_text(call->arena, output, &survey);
    else
        show_data(call->arena, output, &survey);
    output_end(output, &call->report);
    if (output->format == FORMAT_TEXT)
        terminal_printf(&output->terminal, survey.ok ? STYLE_GREEN : STYLE_RED, "%s\n",
                        survey.conclusion);
    return survey.ok ? STATUS_HOLDS : STATUS_FAILS;
}

const struct command doctor_command = {
    .name = "doctor",
    .operands = "",
    .summary = "What CoreX, ixformer, Python and torch are here, and can a bridge be built?",
    .options = {doctor_options},
    .examples = "  bridgecheck doctor\n"
                "  bridgecheck doctor --python /usr/local/bin/python3 -e attention\n"
                "  bridgecheck doctor --corex /usr/local/corex-4.4.0 --json\n",
    .run = run_doctor,
};
