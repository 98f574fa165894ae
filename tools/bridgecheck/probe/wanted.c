#include "probe/wanted.h"

#include "probe/pattern.h"

#define NAME_WORD "[A-Za-z_][A-Za-z0-9_]*"
#define NAME_ARGUMENTS "<[][A-Za-z0-9_:<>,*&() -]*>"
#define NAME_OPERATOR "operator( *(\\(\\)|\\[]|[-+*/%^&|~!=<>,]+)| [][A-Za-z0-9_:<>,*& ]+)"

static bool is_a_name(bool in_c, const char *name) {
    return !strchr(name, '\n') &&
           pattern_matches(name, in_c ? "^" NAME_WORD "$"
                                      : "^(::)?(" NAME_WORD "(" NAME_ARGUMENTS ")?::)*(~?" NAME_WORD
                                        "|" NAME_OPERATOR ")( *" NAME_ARGUMENTS ")?$");
}

// What follows the last "::" that is in no template's arguments and no operator's name.
static const char *leaf_of(const char *name) {
    const char *leaf = name;
    int depth = 0;
    for (const char *at = name; *at && !string_starts(leaf, "operator "); at++) {
        depth += (*at == '<') - (*at == '>');
        if (!depth && string_starts(at, "::"))
            leaf = at + 2;
    }
    return leaf;
}

struct wanted *wanted_new(struct arena *arena, bool in_c, const char *name, const char *type) {
    if (!is_a_name(in_c, name))
        return NULL;
    name += string_starts(name, "::") ? 2 : 0;
    const char *leaf = leaf_of(name);
    struct wanted *symbol = ARENA_NEW(arena, struct wanted, 1);
    *symbol = (struct wanted){
        .name = name,
        .type = pattern_replace(arena, type, "[\r\n]+", " "),
        .scope = leaf == name ? "" : arena_printf(arena, "::%.*s", (int)(leaf - name - 2), name),
        .leaf = leaf,
        .mangled = "",
        .library = ""};
    wanted_pass(symbol, PROGRESS_ASKED);
    return symbol;
}

struct wanted_list wanted_read(struct job *job) {
    struct strings words = request_values(&job->request, "argument");
    struct strings keywords = request_list(&job->request, "keywords");
    const char *language = request_value(&job->request, "language");
    struct wanted_list symbols = {0};
    for (size_t i = 0; i < words.count && !job->refusal; i++) {
        if (!string_equal(words.items[i], "SYMBOL"))
            continue;
        const char *const *given = words.items + i + 1;
        size_t left = words.count - i - 1;
        if (left < 3 || strings_contain(&keywords, given[2]) ||
            (left > 3 && !strings_contain(&keywords, given[3]))) {
            job_refuse(job,
                       "SYMBOL %s needs three arguments: a variable, a name, and a type in quotes.",
                       left ? given[0] : "");
            break;
        }
        struct wanted *symbol =
            wanted_new(job->arena, string_equal(language, "C"), given[1], given[2]);
        if (!symbol) {
            job_refuse(job, "'%s' is not a name in %s. Write SYMBOL <variable> <name> \"<type>\".",
                       given[1], language);
            break;
        }
        symbol->variable = given[0];
        symbol->number = symbols.count + 1;
        LIST_PUSH(job->arena, &symbols, symbol);
    }
    return symbols;
}

void wanted_pass(struct wanted *symbol, enum progress progress) {
    symbol->progress = progress;
    symbol->cause = symbol->reason = "";
}

void wanted_fail(struct wanted *symbol, const char *cause, const char *reason) {
    symbol->progress = PROGRESS_FAILED;
    symbol->cause = cause;
    symbol->reason = reason;
}

void wanted_pass_all(struct wanted_list symbols, enum progress progress) {
    for (size_t i = 0; i < symbols.count; i++)
        wanted_pass(symbols.items[i], progress);
}

void wanted_fail_all(struct wanted_list symbols, const char *cause, const char *reason) {
    for (size_t i = 0; i < symbols.count; i++)
        wanted_fail(symbols.items[i], cause, reason);
}

void wanted_refuse(struct job *job, struct wanted *symbol, const char *why) {
    job_refuse(job, "%s cannot be probed as %s: %s", symbol->name, symbol->type, why);
    wanted_fail(symbol, "compile", why);
}

struct wanted_list wanted_at(struct arena *arena, struct wanted_list symbols,
                             enum progress progress) {
    struct wanted_list found = {0};
    for (size_t i = 0; i < symbols.count; i++)
        if (symbols.items[i]->progress == progress)
            LIST_PUSH(arena, &found, symbols.items[i]);
    return found;
}

struct wanted_list wanted_part(struct wanted_list symbols, size_t start, size_t end) {
    return (struct wanted_list){.items = symbols.items + start, .count = end - start};
}
