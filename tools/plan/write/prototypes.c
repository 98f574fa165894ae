#include "plan/write/write.h"

// Only names of namespaces come before the last "::" of a function that we may declare.
static void write_prototype(struct text *out, const struct table_candidate *candidate) {
    struct strings scopes = strings_words(out->arena, candidate->function, ":");
    const char *name = scopes.items[--scopes.count];
    for (size_t i = 0; i < scopes.count; i++)
        text_printf(out, "namespace %s { ", scopes.items[i]);
    if (*candidate->parameters && !strpbrk(candidate->returns, "(["))
        text_printf(out, "%s %s%s;", candidate->returns, name, candidate->parameters);
    else
        text_printf(out, "extern __typeof__(%s%s) %s;", candidate->returns, candidate->parameters,
                    name);
    for (size_t i = 0; i < scopes.count; i++)
        text_add(out, " }");
    text_add(out, "\n");
}

void write_prototypes(struct text *out, const struct outcome *outcome,
                      const struct table_provider *provider) {
    const struct facts *facts = outcome->facts;
    struct text list = {.arena = out->arena};
    for (size_t i = 0; i < facts->table.candidates.count; i++) {
        const struct table_candidate *each = facts->table.candidates.items[i];
        if (!each->function || (provider && each->provider != provider) ||
            !table_has_candidate(&outcome->plan.decisions.items[each->op->index].compiled, each))
            continue;
        if (facts->input.answers[each->index].in_headers)
            text_printf(&list, "// As the headers declare it: %s\n", each->function);
        else
            write_prototype(&list, each);
    }
    text_add(out, "// Generated from the table of candidates: the functions whose probes passed.\n"
                  "#pragma once\n");
    // If nothing of the vendor's is used, its headers may be absent.
    const char *preamble = facts_text(facts, "preamble");
    if (list.length > 0 || !strstr(preamble, "#include"))
        text_add(out, preamble);
    if (string_equal(facts_text(facts, "language"), "C"))
        text_printf(out,
                    "#ifdef __cplusplus\nextern \"C\" {\n#endif\n%s#ifdef __cplusplus\n}\n#endif\n",
                    text_string(&list));
    else
        text_add(out, text_string(&list));
}
