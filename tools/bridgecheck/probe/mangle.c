#include "probe/mangle.h"

#include "common/file.h"
#include "common/path.h"
#include "probe/forms.h"
#include "probe/pattern.h"
#include "probe/tool.h"

#include <unistd.h>

static void read_mangled_name(struct job *job, struct wanted *symbol, const char *assembly) {
    symbol->mangled = form_mangled_name(job->arena, symbol, assembly);
    if (*symbol->mangled || symbol->form == FORM_SCOPE)
        wanted_pass(symbol, PROGRESS_COMPILED);
    else if (symbol->form == FORM_MEMBER && strchr(symbol->type, ')'))
        symbol->form = FORM_VIRTUAL;
    else if (symbol->form == FORM_OWN || symbol->form == FORM_HEADER || symbol->form == FORM_MEMBER)
        wanted_refuse(job, symbol,
                      "it has no fixed address, as is so of thread-local data and of a non-static "
                      "data member.");
    else
        wanted_fail(symbol, "absent",
                    arena_printf(job->arena,
                                 "the headers make %s trivial or inline it, so it is in no library",
                                 symbol->name));
}

// Compiles the symbols together. Returns the errors, or NULL.
static const char *compile_together(struct compiler *compiler, struct wanted_list symbols) {
    struct job *job = compiler->job;
    struct arena *arena = job->arena;
    struct text code = {.arena = arena};
    bool has_members = false;
    for (size_t i = 0; i < symbols.count; i++) {
        enum form form = symbols.items[i]->form;
        has_members |= form != FORM_OWN && form != FORM_HEADER && form != FORM_SCOPE;
        text_add(&code, form_code(arena, symbols.items[i], compiler->in_c));
    }
    const char *source = compiler->in_c ? "probe.c" : "probe.cpp";
    job_write(job, source,
              arena_printf(arena, "#include \"preamble.h\"\n%s%s", has_members ? member_forms : "",
                           text_string(&code)));
    // A warning is no reason for a "no", and under LTO the assembly would hold no symbol.
    const char *flags = arena_printf(
        arena,
        "-fPIC -w -g0 -fno-lto -fdiagnostics-color=never -Wno-fatal-errors %s %s "
        "-MD -MF probe.d -S %s -o probe.s",
        strstr(request_value(&job->request, "compiler-id"), "Clang") ? "-ferror-limit=0" : "",
        has_members ? "-O0 -fno-access-control -fno-sanitize=all" : "", source);
    struct strings command = tool_command(arena, &compiler->command, flags);
    const char *rule_file = path_join(arena, job->folder, "probe.d");
    unlink(rule_file);
    const char *errors = tool_make(job, &command, "probe.s");
    if (errors)
        return errors;

    compiler->preamble_tried = true;
    const char *rule = file_read(arena, rule_file, NULL);
    compiler->headers = tool_headers_read(arena, rule ? rule : "");
    const char *assembly = file_read(arena, path_join(arena, job->folder, "probe.s"), NULL);
    for (size_t i = 0; i < symbols.count; i++)
        read_mangled_name(job, symbols.items[i], assembly ? assembly : "");
    return NULL;
}

static const char *preamble_errors(struct compiler *compiler) {
    if (!compiler->preamble_tried)
        compiler->preamble_errors = compile_together(compiler, (struct wanted_list){0});
    compiler->preamble_tried = true;
    return compiler->preamble_errors;
}

// A symbol that has failed already keeps its first reason.
static void fail_to_compile(struct job *job, struct wanted *symbol, const char *errors) {
    struct arena *arena = job->arena;
    const char *line =
        pattern_replace(arena, tool_first_error(arena, errors), "^symbol-[0-9:]+ ", "");
    bool in_class = symbol->form != FORM_OWN && symbol->form != FORM_HEADER;
    if (pattern_matches(line, "thread.local") || (in_class && strstr(line, "incomplete")))
        wanted_refuse(job, symbol,
                      arena_printf(arena,
                                   "%s\nThread-local data has no fixed address, and a member needs "
                                   "its class's definition in HEADERS or PRELUDE.",
                                   line));
    else if (symbol->progress != PROGRESS_FAILED)
        wanted_fail(symbol, "compile",
                    arena_printf(arena, "the declaration of %s as %s did not compile: %s",
                                 symbol->name, symbol->type, line));
}

struct map mangle_errors_by_symbol(struct arena *arena, const char *log) {
    struct strings lines = strings_split(arena, log, "\n");
    struct map errors = {0};
    for (size_t i = 0; i < lines.count; i++) {
        if (!strstr(lines.items[i], "error:"))
            continue;
        const char *number =
            pattern_group(arena, lines.items[i], "^symbol-([0-9]+)[0-9:]* (fatal )?error:", 1);
        // clang puts a template's error in its header, and names the symbol three lines below.
        if (!number && i + 3 < lines.count)
            number = pattern_group(arena, lines.items[i + 3],
                                   "^symbol-([0-9]+)[0-9:]* note: in instantiation", 1);
        if (number)
            map_add(arena, &errors, number, lines.items[i]);
    }
    return errors;
}

// Fails each symbol that has an error of its own, and sorts the rest. One that shares its name with
// an earlier one may only clash with that, so it is tried again apart.
static void blame_symbols(struct job *job, struct wanted_list symbols, const char *log,
                          struct wanted_list *unblamed, struct wanted_list *clashing) {
    struct map errors = mangle_errors_by_symbol(job->arena, log), names = {0};
    for (size_t i = 0; i < symbols.count; i++) {
        struct wanted *symbol = symbols.items[i];
        const char *error = map_get(&errors, arena_printf(job->arena, "%zu", symbol->number));
        if (error && (symbol->form != FORM_OWN || !map_get(&names, symbol->name))) {
            fail_to_compile(job, symbol, error);
            continue;
        }
        LIST_PUSH(job->arena, error ? clashing : unblamed, symbol);
        map_add(job->arena, &names, symbol->name, symbol);
    }
}

void mangle_settle(struct compiler *compiler, struct wanted_list symbols) {
    const char *errors = symbols.count ? compile_together(compiler, symbols) : NULL;
    if (!errors || compiler->job->refusal)
        return;
    struct wanted_list first = {0}, second = {0};
    blame_symbols(compiler->job, symbols, errors, &first, &second);
    if (first.count == symbols.count) { // The error is in a header, and names no symbol.
        if (preamble_errors(compiler))
            return;
        if (symbols.count == 1) {
            fail_to_compile(compiler->job, symbols.items[0], errors);
            return;
        }
        first = wanted_part(symbols, 0, symbols.count / 2);
        second = wanted_part(symbols, symbols.count / 2, symbols.count);
    }
    mangle_settle(compiler, first);
    mangle_settle(compiler, second);
}

const char *mangle_all(struct compiler *compiler, struct wanted_list symbols) {
    struct arena *arena = compiler->job->arena;
    job_write(compiler->job, "preamble.h", compiler->preamble);
    struct wanted_list contained = {0}, declarable = {0}, unnamed = {0};
    for (size_t i = 0; i < symbols.count; i++) {
        struct wanted *symbol = symbols.items[i];
        if (!form_is_contained(arena, symbol->type)) {
            mangle_settle(compiler, wanted_part(symbols, i, i + 1));
            continue;
        }
        LIST_PUSH(arena, &contained, symbol);
        if (!pattern_matches(symbol->name, "<.*>|(^|::)~"))
            LIST_PUSH(arena, &declarable, symbol);
    }
    mangle_settle(compiler, declarable);

    const char *errors = preamble_errors(compiler);
    if (errors)
        return arena_printf(arena, "the prelude, headers or flags did not compile: %s",
                            tool_first_error(arena, errors));
    for (size_t i = 0; !compiler->in_c && i < contained.count; i++)
        if (!*contained.items[i]->mangled)
            LIST_PUSH(arena, &unnamed, contained.items[i]);
    mangle_from_headers(compiler, unnamed);
    return NULL;
}
