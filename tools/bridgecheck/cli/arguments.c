#include "cli/arguments.h"

#include <getopt.h>

enum {
    FIRST_LONG_OPTION = 256,
    HELP_COLUMN = 26
};

static const struct option_spec common_options[] = {
    {"json", 0, NULL, "answer in JSON"},
    {"lines", 0, NULL, "answer in tab-separated records, for scripts and CMake"},
    {"all", 0, NULL, "do not shorten long lists and names in the text"},
    {"help", 'h', NULL, "show this help"},
    {0},
};

struct specs {
    LIST_OF(const struct option_spec *);
};

static struct specs specs_of(struct arena *arena, const struct command *command) {
    const struct option_spec *tables[] = {command->options[0], command->options[1],
                                          command->options[2], command->options[3], common_options};
    struct specs specs = {0};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const struct option_spec *spec = tables[i]; spec && spec->name; spec++)
            LIST_PUSH(arena, &specs, spec);
    return specs;
}

static const char *const format_options[] = {[FORMAT_JSON] = "json",
                                             [FORMAT_LINES] = "lines",
                                             [FORMAT_SARIF] = "sarif",
                                             [FORMAT_JUNIT] = "junit"};

enum format arguments_format(int count, char **words) {
    enum format format = FORMAT_TEXT;
    for (int i = 1; i < count && !string_equal(words[i], "--"); i++)
        for (enum format named = FORMAT_JSON; named <= FORMAT_JUNIT; named++)
            if (string_starts(words[i], "--") && string_equal(words[i] + 2, format_options[named]))
                format = named;
    return format;
}

// The option may have been abbreviated, or have been another option's value.
static bool settle_format(struct call *call) {
    const char *chosen = NULL;
    if (call->output.format > FORMAT_LINES)
        call->output.format = FORMAT_TEXT;
    for (enum format named = FORMAT_JUNIT; named > FORMAT_TEXT; named--) {
        if (!call_value(call, format_options[named]))
            continue;
        if (call->output.format > FORMAT_LINES)
            return call_reject(call, "arguments",
                               "--%s and --%s both write to standard output; give one",
                               format_options[named], chosen);
        chosen = format_options[named];
        call->output.format = named;
    }
    return true;
}

static bool store_option(struct call *call, const struct option_spec *spec, const char *value) {
    if (spec->argument && !*value)
        return call_reject(call, "arguments", "--%s needs its %s, not an empty word", spec->name,
                           spec->argument);
    call_add_value(call, spec->name, value);
    return true;
}

static const struct option_spec *spec_for(const struct specs *specs, int code) {
    for (size_t i = 0; i < specs->count; i++)
        if (code == FIRST_LONG_OPTION + (int)i || (code && code == specs->items[i]->letter))
            return specs->items[i];
    return NULL;
}

bool arguments_parse(struct call *call, int count, char **words) {
    struct specs specs = specs_of(call->arena, call->command);
    struct option *table = ARENA_NEW(call->arena, struct option, specs.count + 1);
    struct text letters = {.arena = call->arena};
    text_add(&letters, "-:");
    for (size_t i = 0; i < specs.count; i++) {
        const struct option_spec *spec = specs.items[i];
        table[i] =
            (struct option){spec->name, spec->argument != NULL, NULL, FIRST_LONG_OPTION + (int)i};
        if (spec->letter)
            text_printf(&letters, "%c%s", spec->letter, spec->argument ? ":" : "");
    }
    for (int code, at = 1; (code = getopt_long(count, words, letters.bytes, table, NULL)) != -1;
         at = optind) {
        const struct option_spec *spec = spec_for(&specs, code);
        if (code == 1)
            strings_add(call->arena, &call->operands, optarg);
        else if (code == ':')
            return call_reject(call, "arguments", "%s needs a value", words[at]);
        else if (!spec)
            return call_reject(call, "arguments", "%s has no option %s", call->command->name,
                               words[at]);
        else if (!store_option(call, spec, spec->argument ? optarg : ""))
            return false;
    }
    while (optind < count)
        strings_add(call->arena, &call->operands, words[optind++]);
    return settle_format(call);
}

void arguments_write_help(FILE *out, const struct command *command) {
    struct arena arena = {0};
    struct specs specs = specs_of(&arena, command);
    fprintf(out, "usage: bridgecheck %s [OPTION]... %s\n\n%s\n\nOptions:\n", command->name,
            command->operands, command->summary);
    for (size_t i = 0; i < specs.count; i++) {
        const struct option_spec *spec = specs.items[i];
        const char *letter = spec->letter ? arena_printf(&arena, "-%c, ", spec->letter) : "";
        fprintf(out, "  %-*s%s\n", HELP_COLUMN,
                arena_printf(&arena, "%s--%s %s", letter, spec->name,
                             spec->argument ? spec->argument : ""),
                spec->help);
    }
    fprintf(out, "\nExamples:\n%s", command->examples);
    arena_release(&arena);
}
