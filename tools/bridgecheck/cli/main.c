#include "cli/arguments.h"
#include "cli/configure.h"
#include "cli/last_resort.h"
#include "gate/gate.h"
#include "judge/child_load.h"
#include "names/demangle.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static const struct command *const commands[] = {
    &verify_command, &symbols_command,  &probe_command,    &deps_command,
    &diff_command,   &requires_command, &snapshot_command, &doctor_command,
};

static struct call this_call;

static void write_overview(void) {
    puts(
        "usage: bridgecheck COMMAND [OPTION]... [PATH]...\n\n"
        "Says what shared libraries export, whether they will load, and if not, why.\n\nCommands:");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        printf("  %-10s%s\n", commands[i]->name, commands[i]->summary);
    puts("\nExamples:\n"
         "  bridgecheck verify --python python3 my_extension.so\n"
         "  bridgecheck symbols -e moe -e softmax /usr/local/corex/\n"
         "  bridgecheck probe -s _ZN8ixformer5infer12silu_and_mulERN2at6TensorES3_ ixformer/\n\n"
         "Exit status: 0 if it holds, 1 if it does not, 2 if the call is wrong.\n"
         "See `bridgecheck COMMAND --help`, and `bridgecheck --version`.");
}

static const struct command *find_command(const char *name) {
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (string_equal(commands[i]->name, name))
            return commands[i];
    return NULL;
}

static enum status dispatch(int count, char **words) {
    while (count && string_among(words[0], "--json --lines")) {
        count--;
        words++;
    }
    if (!count)
        return call_refuse(&this_call, "arguments", "name a command");
    if (string_among(words[0], "--version -V")) {
        puts("bridgecheck " BRIDGECHECK_VERSION);
        return STATUS_HOLDS;
    }
    if (string_equal(words[0], CONFIGURE_WORD))
        return configure_main(&this_call, count - 1, words + 1);
    bool wants_help = string_among(words[0], "--help -h help");
    this_call.command = find_command(words[wants_help && count > 1]);
    if (!this_call.command && !wants_help)
        return call_refuse(&this_call, "arguments", "there is no command '%s'", words[0]);
    if (!wants_help && !arguments_parse(&this_call, count, words))
        return STATUS_USAGE;
    this_call.output.all = call_value(&this_call, "all");
    this_call.output.quiet = call_value(&this_call, "quiet");
    if (!this_call.command)
        write_overview();
    else if (wants_help || call_value(&this_call, "help"))
        arguments_write_help(stdout, this_call.command);
    else
        return this_call.command->run(&this_call);
    return STATUS_HOLDS;
}

int main(int argc, char **argv) {
#ifndef BRIDGECHECK_STATIC
    if (argc > 1 && string_equal(argv[1], CHILD_LOAD_WORD))
        _exit(child_load_main(argc - 2, argv + 2));
#endif
    if (argc > 1 && string_equal(argv[1], GATE_WORD))
        return gate_main(argc, argv);
    static struct arena arena;
    static char buffer[1 << 16];
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    this_call = (struct call){.arena = &arena,
                              .output = output_open(stdout, arguments_format(argc, argv)),
                              .report = {.arena = &arena, .store = &this_call.store},
                              .store = {.arena = &arena},
                              .system = {.store = &this_call.store}};
    last_resort_install(&this_call);
    enum status status = dispatch(argc - 1, argv + 1);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fprintf(stderr, "bridgecheck: cannot write the answer: %s\n", strerror(errno));
        return STATUS_USAGE;
    }
    if (demangle_failure()) {
        fprintf(stderr, "bridgecheck: %s; install it\n", demangle_failure());
        return STATUS_USAGE;
    }
    return (int)status;
}
