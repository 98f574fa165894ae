#include "probe/forms.h"

#include "probe/pattern.h"

static const char *call_code(struct arena *arena, const struct wanted *symbol) {
    static const char ending[] = "(\\(([^()]|\\([^()]*\\))*\\))(([ &]|const|volatile|noexcept)*)$";
    const char *parameters = pattern_group(arena, symbol->type, ending, 1);
    const char *qualifiers = parameters ? pattern_group(arena, symbol->type, ending, 3) : "";
    parameters = parameters ? parameters : "";
    size_t number = symbol->number;
    // A call converts its arguments, but a friend must match a constructor exactly.
    if (symbol->form == FORM_CONSTRUCTOR)
        return arena_printf(arena,
                            "struct ixbridge_friend_%zu { friend ::%s%s%s; };"
                            " template struct ixbridge_call_new<%zu, %s, void%s>;",
                            number, symbol->name, parameters, qualifiers, number, symbol->scope,
                            parameters);
    return arena_printf(arena,
                        "template <class... A> struct ixbridge_call<%zu, void(A...)> {"
                        " void call() { ixbridge_value< %s %s%s>().%s(ixbridge_value<A>()...); }};"
                        " template struct ixbridge_call<%zu, void%s>;",
                        number, symbol->scope, string_replace(arena, qualifiers, "noexcept", ""),
                        strchr(qualifiers, '&') ? "" : "&", symbol->name, number, parameters);
}

static const char *address_code(struct arena *arena, const struct wanted *symbol, bool in_c) {
    const char *alias = arena_printf(arena, "ixbridge_type_%zu", symbol->number);
    // Of the ways to name a type, __typeof__ gets gcc's most useful errors.
    const char *code = arena_printf(arena, "typedef __typeof__(%s) %s;", symbol->type, alias);
    if (symbol->form == FORM_OWN)
        code = arena_printf(arena, "%s extern %s %s;", code, alias, symbol->leaf);
    code = arena_printf(arena, "%s %s%s *ixbridge_probe_%zu = &%s%s;%s", code,
                        in_c ? "" : "extern \"C\" { ", alias, symbol->number,
                        in_c ? "" : "::", symbol->name, in_c ? "" : " }");
    struct strings namespaces = strings_words(arena, symbol->scope, ":");
    for (size_t i = namespaces.count; symbol->form == FORM_OWN && i-- > 0;)
        code = arena_printf(arena, "namespace %s { %s }", namespaces.items[i], code);
    return code;
}

static const char *bare_code(struct arena *arena, const struct wanted *symbol, bool in_c) {
    size_t number = symbol->number;
    switch (symbol->form) {
    case FORM_SCOPE:
        return arena_printf(arena, "typedef %s ixbridge_scope_%zu;", symbol->scope, number);
    case FORM_MEMBER:
        return arena_printf(
            arena, "extern \"C\" { auto ixbridge_probe_%zu = ixbridge_address< %s, %s>(&::%s); }",
            number, symbol->scope, symbol->type, symbol->name);
    case FORM_DESTRUCTOR:
        return arena_printf(arena, "template struct ixbridge_call_delete<%zu, %s>;", number,
                            symbol->scope);
    case FORM_CONSTRUCTOR:
    case FORM_VIRTUAL:
        return call_code(arena, symbol);
    default:
        return address_code(arena, symbol, in_c);
    }
}

const char *form_code(struct arena *arena, const struct wanted *symbol, bool in_c) {
    return arena_printf(arena, "#line 1 \"symbol-%zu\"\n%s\n", symbol->number,
                        bare_code(arena, symbol, in_c));
}

enum form form_of_member(struct arena *arena, const struct wanted *symbol) {
    if (*symbol->leaf == '~')
        return FORM_DESTRUCTOR;
    const char *class = pattern_replace(arena, symbol->scope, "<.*>$", "");
    return string_ends(class, arena_printf(arena, "::%s", symbol->leaf)) ? FORM_CONSTRUCTOR
                                                                         : FORM_MEMBER;
}

// The first symbol that the call's body names, and that is the member and no helper of ours.
static const char *callee_of(struct arena *arena, const struct wanted *symbol,
                             const char *assembly) {
    const char *label = pattern_group(
        arena, assembly, arena_printf(arena, "ixbridge_call[_a-z]*ILi%zuE.*:", symbol->number), 0);
    const char *body = label ? strstr(assembly, label) : NULL;
    if (!body)
        return "";
    const char *end = strstr(body, "\t.size\t");
    struct strings named =
        pattern_groups(arena, end ? arena_copy(arena, body, (size_t)(end - body)) : body,
                       "[ \t*](_ZN[A-Za-z0-9_]+)", 1);
    const char *mark = "_ZN";
    if (symbol->form == FORM_CONSTRUCTOR)
        mark = "CI?[12]";
    else if (pattern_matches(symbol->leaf, "^[A-Za-z0-9_]+$"))
        mark = arena_printf(arena, "[0-9]%s", symbol->leaf);
    for (size_t i = 0; i < named.count; i++)
        if (!strstr(named.items[i], "ixbridge_") && pattern_matches(named.items[i], mark))
            return named.items[i];
    return "";
}

const char *form_mangled_name(struct arena *arena, const struct wanted *symbol,
                              const char *assembly) {
    if (symbol->form == FORM_VIRTUAL || symbol->form == FORM_CONSTRUCTOR ||
        symbol->form == FORM_DESTRUCTOR)
        return callee_of(arena, symbol, assembly);
    const char *label =
        strstr(assembly, arena_printf(arena, "\nixbridge_probe_%zu:", symbol->number));
    const char *next = label ? strchr(label + 1, '\n') : NULL;
    const char *name =
        next ? pattern_group(arena, arena_copy(arena, next + 1, strcspn(next + 1, "\n")),
                             "^[ \t]+\\.[a-z0-9]+[ \t]+([A-Za-z_][A-Za-z0-9_.$]*)", 1)
             : NULL;
    return name ? name : "";
}

bool form_is_contained(struct arena *arena, const char *type) {
    for (const char *before = ""; !string_equal(type, before);) {
        before = type;
        type = pattern_replace(arena, type, "\\([^][(){};\"'/\\]*\\)|\\[[0-9]*]", " ");
    }
    return !strpbrk(type, "[](){};\"'/\\");
}
