// The second try, for the C++ symbols that we could not declare ourselves.
#include "probe/forms.h"
#include "probe/mangle.h"
#include "probe/pattern.h"

// Gives the members of classes their form, and returns them.
static struct wanted_list find_members(struct compiler *compiler, struct wanted_list symbols) {
    struct arena *arena = compiler->job->arena;
    struct wanted_list scoped = {0}, members = {0};
    for (size_t i = 0; i < symbols.count; i++)
        if (*symbols.items[i]->scope) {
            symbols.items[i]->form = FORM_SCOPE;
            LIST_PUSH(arena, &scoped, symbols.items[i]);
        }
    mangle_settle(compiler, scoped);
    for (size_t i = 0; i < scoped.count; i++) {
        struct wanted *symbol = scoped.items[i];
        symbol->form = FORM_OWN;
        if (symbol->progress != PROGRESS_COMPILED)
            continue;
        symbol->form = form_of_member(arena, symbol);
        wanted_pass(symbol, PROGRESS_ASKED);
        LIST_PUSH(arena, &members, symbol);
    }
    return members;
}

static bool is_member_or_template(struct arena *arena, const struct wanted *symbol) {
    return pattern_matches(arena_printf(arena, "%s::%s", symbol->scope, symbol->leaf),
                           "<.*>|::~|::operator([ ([]|=$|->)") ||
           pattern_matches(symbol->type, "\\) *(const|volatile|&)[^)]*$");
}

// For a name that only a header can declare, and whose scope is no class of the preamble.
static void take_as_template(struct compiler *compiler, struct wanted *symbol) {
    bool includes = strstr(compiler->preamble, "#include");
    if (pattern_matches(symbol->leaf, "<.*>$") &&
        (includes || strstr(compiler->preamble, "template"))) {
        wanted_pass(symbol, PROGRESS_ASKED);
        symbol->form = FORM_HEADER;
    } else if (includes) {
        wanted_fail(symbol, "compile",
                    arena_printf(compiler->job->arena, "the headers declare no class %s, for %s",
                                 symbol->scope, symbol->name));
    } else {
        wanted_refuse(compiler->job, symbol,
                      "a member or a template needs its declaration in HEADERS or PRELUDE.");
    }
}

// Changes the form or the type of each symbol whose error says that another may compile.
static void add_last_tries(struct arena *arena, struct wanted_list symbols,
                           struct wanted_list *last) {
    for (size_t i = 0; i < symbols.count; i++) {
        struct wanted *symbol = symbols.items[i];
        if (symbol->form == FORM_OWN &&
            pattern_matches(symbol->reason,
                            "ambigu|redeclared|redefinition|conflict|exception spec"))
            symbol->form = FORM_HEADER;
        else if (symbol->form == FORM_CONSTRUCTOR &&
                 strstr(symbol->reason, "missing exception spec"))
            symbol->type = arena_printf(arena, "%s noexcept", symbol->type);
        else
            continue;
        LIST_PUSH(arena, last, symbol);
    }
}

void mangle_from_headers(struct compiler *compiler, struct wanted_list symbols) {
    struct arena *arena = compiler->job->arena;
    struct wanted_list members = {0}, plain = {0};
    if (pattern_matches(compiler->preamble, "#include|(class|struct|union|using|typedef) "))
        members = find_members(compiler, symbols);
    for (size_t i = 0; i < symbols.count; i++)
        if (symbols.items[i]->form == FORM_OWN && is_member_or_template(arena, symbols.items[i]))
            take_as_template(compiler, symbols.items[i]);
        else if (symbols.items[i]->form == FORM_OWN)
            LIST_PUSH(arena, &plain, symbols.items[i]);
    // Our own declaration of a member opened a namespace of its class's name, which may have
    // failed the other symbols of that compile.
    if (members.count) {
        wanted_pass_all(plain, PROGRESS_ASKED);
        mangle_settle(compiler, plain);
        mangle_settle(compiler, members);
    }
    struct wanted_list last = wanted_at(arena, symbols, PROGRESS_ASKED);
    add_last_tries(arena, plain, &last);
    add_last_tries(arena, members, &last);
    mangle_settle(compiler, last);
}
