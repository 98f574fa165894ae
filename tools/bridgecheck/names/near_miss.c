#include "names/near_miss.h"

#include "common/path.h"
#include "names/demangle.h"
#include "names/index.h"
#include "names/inline_namespace.h"
#include "names/match.h"
#include "names/similar.h"
#include "read/symbol.h"

#include <ctype.h>

// A name that this many other scopes use, such as "call" or "size", is no sign of a move.
enum {
    COMMON_NAME = 8,
    MAX_CANDIDATES = 4096
};

// From the least telling to the most.
enum likeness {
    LIKE_NOTHING,
    LIKE_RELATED_SCOPE,
    LIKE_OTHER_SCOPE,
    LIKE_LINKAGE,
    LIKE_SIGNATURE,
    LIKE_STANDARD_LIBRARY,
    LIKE_INLINE_NAMESPACE,
    LIKE_OPTIONAL,
    LIKE_STRING_ABI,
    LIKE_MANGLING,
    LIKE_VERSION,
};

static const struct {
    const char *cause, *how, *fix;
} likeness_texts[] = {
    [LIKE_RELATED_SCOPE] = {"namespace", "in another namespace, with other parameters",
                            "declare it as the library does, or use a release that has it"},
    [LIKE_OTHER_SCOPE] = {"namespace", "in another namespace",
                          "declare it in that namespace, or use a release that has it"},
    [LIKE_LINKAGE] = {"linkage", "with the other language linkage", NULL},
    [LIKE_SIGNATURE] = {"signature", "with another signature",
                        "declare it as the library does, or use a release that has it"},
    [LIKE_STANDARD_LIBRARY] =
        {"standard-library", "for the other C++ library: one side uses libc++, the other libstdc++",
         "compile both with the same -stdlib"},
    [LIKE_INLINE_NAMESPACE] = {"inline-namespace", "in the inline namespace of another release",
                               "compile against the headers of the release that is loaded"},
    [LIKE_MANGLING] = {"mangling",
                       "mangled otherwise: clang 18 changed the names of such templates",
                       "compile the side that uses clang 18 or newer with -fclang-abi-compat=17"},
    [LIKE_OPTIONAL] = {"optional-type", "with another optional type", NULL},
    [LIKE_STRING_ABI] = {"string-abi", "for the other std::string ABI", NULL},
    [LIKE_VERSION] = {"version", "under another symbol version only",
                      "link against the release of the library that will be loaded"},
};

struct request {
    const struct entry *entry;
    struct signature signature;
    bool cxx;
};

struct candidate {
    enum likeness likeness;
    size_t shared; // how far the names and the parameter lists agree
    const struct library *library;
    uint32_t symbol;
    const struct signature *signature;
};

static struct request request_for(struct arena *arena, const struct entry *entry, bool wide) {
    if (entry->kind == ENTRY_CXX)
        return (struct request){entry, entry->signatures[wide], true};
    return (struct request){entry, signature_of_symbol(arena, entry->name),
                            demangle_applies(entry->name)};
}

static bool equal_but_for_optional(const char *a, const char *b) {
    static const char *const others[] = {"c10::optional<", "boost::optional<",
                                         "std::experimental::fundamentals_v1::optional<"};
    if (!a || !b || !strstr(a, "optional<") || !strstr(b, "optional<"))
        return false;
    struct arena scratch = {0};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        a = string_replace(&scratch, a, others[i], "std::optional<");
        b = string_replace(&scratch, b, others[i], "std::optional<");
    }
    bool equal = string_equal(a, b);
    arena_release(&scratch);
    return equal;
}

static bool same_outer_scope(const char *a, const char *b) {
    size_t length = strcspn(a, ":");
    return a[length] && strncmp(a, b, length + 1) == 0 && !string_starts(a, "std::");
}

static const char *name_and_parameters(struct arena *arena, const struct signature *signature,
                                       bool with_parameters) {
    return arena_printf(arena, "%s%s", signature->name,
                        with_parameters && signature->parameters ? signature->parameters : "");
}

// The differences that come from another build of a library, and not from its interface.
static enum likeness compare_builds(const struct signature *wanted,
                                    const struct signature *offered) {
    static const char libcxx[] = "std::__1::";
    struct arena scratch = {0};
    bool same_name = string_equal(wanted->name, offered->name);
    const char *a = name_and_parameters(&scratch, wanted, same_name);
    const char *b = name_and_parameters(&scratch, offered, same_name);
    enum likeness likeness = LIKE_NOTHING;
    if (string_equal(inline_namespace_erase(&scratch, a), inline_namespace_erase(&scratch, b)))
        likeness = LIKE_INLINE_NAMESPACE;
    else if (string_equal(wanted->plain_name, offered->plain_name) && strstr(a, "std::") &&
             strstr(b, "std::") && !strstr(a, libcxx) != !strstr(b, libcxx))
        likeness = LIKE_STANDARD_LIBRARY;
    arena_release(&scratch);
    return likeness;
}

static size_t shared_length(const char *a, const char *b) {
    size_t length = 0;
    while (a && b && a[length] && a[length] == b[length])
        length++;
    return length;
}

// From version 18 on, clang adds a template parameter's type (Tn) or constraint (Tk, Q).
static bool differ_by_template_head(const char *a, const char *b) {
    size_t at = shared_length(a, b);
    if (!demangle_applies(a) || !memchr(a, 'I', at) || isdigit(a[at - 1] & 0xff))
        return false;
    bool a_has = string_starts(a + at, "Tn") || string_starts(a + at, "Tk") || a[at] == 'Q';
    bool b_has = string_starts(b + at, "Tn") || string_starts(b + at, "Tk") || b[at] == 'Q';
    return a_has != b_has;
}

static enum likeness compare_cxx(const struct request *request, const struct signature *offered) {
    const struct signature *wanted = &request->signature;
    bool same_parameters =
        !wanted->parameters || string_equal(wanted->parameters, offered->parameters);
    if (string_equal(wanted->name, offered->name) && same_parameters) {
        if (wanted->new_string_abi != offered->new_string_abi &&
            (wanted->new_string_abi || request->entry->kind == ENTRY_SYMBOL))
            return LIKE_STRING_ABI;
        return request->entry->kind == ENTRY_CXX ? LIKE_VERSION : LIKE_SIGNATURE;
    }
    bool near_parameters =
        same_parameters || equal_but_for_optional(wanted->parameters, offered->parameters);
    if (near_parameters && (string_equal(wanted->name, offered->name) ||
                            equal_but_for_optional(wanted->name, offered->name)))
        return LIKE_OPTIONAL;
    if (!string_equal(wanted->base, offered->base))
        return LIKE_NOTHING;
    enum likeness build = compare_builds(wanted, offered);
    if (build != LIKE_NOTHING || wanted->special || offered->special)
        return build;
    if (string_equal(wanted->plain_name, offered->plain_name))
        return LIKE_SIGNATURE;
    if (near_parameters)
        return LIKE_OTHER_SCOPE;
    return same_outer_scope(wanted->name, offered->name) ? LIKE_RELATED_SCOPE : LIKE_NOTHING;
}

static enum likeness compare_names(const struct request *request, const char *name,
                                   const struct signature *offered) {
    if (request->entry->kind == ENTRY_SYMBOL && string_equal(request->entry->name, name))
        return LIKE_VERSION;
    if (request->entry->kind == ENTRY_SYMBOL && differ_by_template_head(request->entry->name, name))
        return LIKE_MANGLING;
    if (request->cxx && demangle_applies(name))
        return compare_cxx(request, offered);
    if (!string_equal(request->signature.base, offered->base) || offered->special)
        return LIKE_NOTHING;
    // One side is C. A C++ name in a namespace matches it less well than a global one.
    const struct signature *cxx = request->cxx ? &request->signature : offered;
    if (string_equal(cxx->plain_name, cxx->base))
        return LIKE_LINKAGE;
    return request->cxx ? LIKE_NOTHING : LIKE_OTHER_SCOPE;
}

static struct candidate best_candidate(const struct request *request,
                                       const struct libraries *libraries) {
    const struct entry *entry = request->entry;
    struct key key = entry->kind == ENTRY_CXX ? key_of_signature(&request->signature)
                                              : key_of_symbol(entry->name);
    struct candidate best = {0};
    size_t other_scopes = 0, tried = 0;
    for (size_t i = 0; i < libraries->count; i++) {
        struct object *object = libraries->items[i].object;
        struct indexed_name *name = index_first(object, NAMES_DYNAMIC, key);
        for (; name && tried < MAX_CANDIDATES; name = index_next(name)) {
            if (!symbol_is_export(object, name->symbol))
                continue;
            const struct signature *offered = index_signature(object, name);
            struct candidate next = {
                compare_names(request, name->name, offered),
                shared_length(request->signature.name, offered->name) +
                    shared_length(request->signature.parameters, offered->parameters),
                &libraries->items[i], name->symbol, offered};
            tried++;
            other_scopes +=
                next.likeness == LIKE_OTHER_SCOPE || next.likeness == LIKE_RELATED_SCOPE;
            if (next.likeness > best.likeness ||
                (next.likeness == best.likeness && next.shared > best.shared))
                best = next;
        }
    }
    return best.likeness <= LIKE_OTHER_SCOPE && other_scopes > COMMON_NAME ? (struct candidate){0}
                                                                           : best;
}

static const char *optional_fix(struct arena *arena, const struct request *request,
                                const struct signature *offered, const char *library) {
    const char *parameters = offered->parameters ? offered->parameters : offered->name;
    const char *type = strstr(parameters, "c10::optional<")   ? "c10::optional"
                       : strstr(parameters, "std::optional<") ? "std::optional"
                                                              : "the same optional type";
    bool abi_too = request->entry->kind == ENTRY_SYMBOL &&
                   request->signature.new_string_abi != offered->new_string_abi;
    return arena_printf(arena,
                        "declare it with %s, and build against the torch that %s was built "
                        "with%s",
                        type, library, abi_too ? "; _GLIBCXX_USE_CXX11_ABI differs too" : "");
}

static const char *linkage_fix(struct arena *arena, const struct request *request) {
    if (request->cxx)
        return "declare it inside extern \"C\"";
    return arena_printf(arena, "define it inside extern \"C\", or use it as the C++ function ::%s",
                        request->signature.base);
}

static const char *offered_name(struct arena *arena, const struct candidate *found) {
    const struct object *object = found->library->object;
    const char *readable = demangle(arena, symbol_name(object, found->symbol));
    const char *version = symbol_version_name(object, found->symbol);
    if (found->likeness != LIKE_VERSION || !version)
        return readable;
    return arena_printf(arena, "%s@%s", readable, version);
}

static struct near_miss describe_candidate(struct arena *arena, const struct request *request,
                                           const struct candidate *found) {
    const char *library = path_name(found->library->path);
    struct near_miss miss = {likeness_texts[found->likeness].cause, found->library->path,
                             offered_name(arena, found), NULL, likeness_texts[found->likeness].fix};
    miss.reason = arena_printf(arena, "%s has it %s", library, likeness_texts[found->likeness].how);
    if (!symbol_is_findable(found->library->object, found->symbol))
        return (struct near_miss){
            "hidden", miss.library, NULL,
            arena_printf(arena, "%s defines it, but its hash table does not lead there", library),
            "the file is damaged: restore it from its package, or build it again"};
    if (found->likeness == LIKE_LINKAGE)
        miss.fix = linkage_fix(arena, request);
    if (found->likeness == LIKE_OPTIONAL)
        miss.fix = optional_fix(arena, request, found->signature, library);
    if (found->likeness == LIKE_STRING_ABI)
        miss.fix = arena_printf(arena, "compile with -D_GLIBCXX_USE_CXX11_ABI=%d, as %s was",
                                found->signature->new_string_abi, library);
    return miss;
}

static bool first_is_wide(const struct libraries *libraries) {
    return !libraries->count || libraries->items[0].object->machine.wide;
}

struct near_miss near_miss_find(struct arena *arena, const struct entry *wanted,
                                const struct libraries *libraries) {
    if (!entry_is_glob(wanted)) {
        struct request request = request_for(arena, wanted, first_is_wide(libraries));
        struct candidate best = best_candidate(&request, libraries);
        if (best.likeness != LIKE_NOTHING)
            return describe_candidate(arena, &request, &best);
    }
    const char *reason = libraries->count == 1 ? arena_printf(arena, "%s has no such symbol",
                                                              path_name(libraries->items[0].path))
                                               : "no library has such a symbol";
    return (struct near_miss){.cause = "absent",
                              .reason = reason,
                              .fix = "use a release that has it, or build without it"};
}

void near_miss_suggest(struct arena *arena, const struct entry *wanted,
                       const struct libraries *libraries, struct near_miss *miss) {
    if (!string_equal(miss->cause, "absent") || entry_is_glob(wanted))
        return;
    struct request request = request_for(arena, wanted, first_is_wide(libraries));
    struct similar similar = similar_find(request.signature.base, libraries);
    if (!similar.library || request.signature.special)
        return;
    miss->library = similar.library->path;
    miss->offered = demangle(arena, similar.name);
    miss->reason = arena_printf(arena, "%s; the closest name is in %s", miss->reason,
                                path_name(miss->library));
}

struct near_miss near_miss_unexported(struct arena *arena, const struct entry *wanted,
                                      const struct libraries *libraries, bool imports_count) {
    for (size_t i = 0; i < libraries->count; i++) {
        const struct library *library = &libraries->items[i];
        if (match_private(library->object, wanted))
            return (struct near_miss){
                "hidden", library->path, NULL,
                arena_printf(arena, "%s defines it but keeps it hidden", path_name(library->path)),
                "give it default visibility, and list it in the version script if there is one"};
    }
    for (size_t i = 0; imports_count && i < libraries->count; i++) {
        const struct library *library = &libraries->items[i];
        if (match_import(library->object, wanted))
            return (struct near_miss){
                "imported", library->path, NULL,
                arena_printf(arena, "%s only imports it", path_name(library->path)),
                "build its definition in, or check the library that defines it"};
    }
    return (struct near_miss){0};
}

const char *near_miss_cause_between(struct arena *arena, const char *a, const char *b) {
    struct entry entry = entry_of_symbol(a, NULL);
    struct request request = request_for(arena, &entry, true);
    struct signature offered = signature_of_symbol(arena, b);
    enum likeness likeness = compare_names(&request, b, &offered);
    return likeness_texts[likeness == LIKE_NOTHING ? LIKE_SIGNATURE : likeness].cause;
}

const char *near_miss_wanted(struct arena *arena, const struct entry *wanted) {
    const char *name = wanted->kind == ENTRY_SYMBOL ? demangle(arena, wanted->name) : wanted->name;
    if (!wanted->version || wanted->from_script)
        return name;
    return arena_printf(arena, "%s@%s", name, wanted->version);
}
