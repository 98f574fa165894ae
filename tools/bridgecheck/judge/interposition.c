// Calls that go to another library's function of the same name, because it was loaded earlier.
#include "judge/checks.h"

#include "common/path.h"
#include "names/demangle.h"
#include "names/lore.h"
#include "read/code.h"
#include "read/hash.h"
#include "read/symbol.h"
#include "read/version.h"

// The calls of one object that one library captures.
struct capture {
    const struct loaded *user, *captor, *meant;
    struct strings differing;
    size_t alike;
};

// The definition that the call was linked to: the caller's own, or a linked library's.
static struct reference meant_definition(struct reference call) {
    const struct object *user = call.by->library.object;
    if (!symbol_is_import(user, call.symbol))
        return (struct reference){call.by, call.symbol, call.by, call.symbol};
    const char *name = symbol_name(user, call.symbol);
    uint32_t hash = hash_of_name(name);
    for (size_t i = 0; i < call.by->needs.count; i++) {
        const struct loaded *linked = call.by->needs.items[i].found;
        uint32_t found = linked ? symbol_resolve(linked->library.object, name, hash,
                                                 symbol_version(user, call.symbol))
                                : 0;
        if (found &&
            linked->library.object->symbols[found].st_info == ELF64_ST_INFO(STB_GLOBAL, STT_FUNC))
            return (struct reference){call.by, call.symbol, linked, found};
    }
    return (struct reference){0};
}

// Long functions of one size are taken to be one function: their bytes differ by addresses.
static bool is_same_code(struct reference a, struct reference b) {
    const struct object *first = a.definer->library.object, *second = b.definer->library.object;
    size_t size = first->symbols[a.definition].st_size;
    if (size != second->symbols[b.definition].st_size)
        return false;
    if (size > CODE_SHORT_FUNCTION)
        return true;
    uint16_t checksum = code_trait(first, a.definition);
    return checksum && checksum == code_trait(second, b.definition);
}

// A program and LD_PRELOAD override on purpose, and so do glibc's parts among themselves.
static bool is_deliberate(const struct closure *closure, struct reference call) {
    if (call.definer == closure->program || call.definer->preloaded)
        return true;
    if (!string_equal(call.definer->library.object->soname, "libc.so.6"))
        return false;
    // A library that wraps libc's functions is made for LD_PRELOAD, and finds them with dlsym.
    const struct object *user = call.by->library.object;
    return version_is_glibcs(user) ||
           (!symbol_is_import(user, call.symbol) && call.by == closure->target &&
            symbol_find_import(user, "dlsym"));
}

static void report_capture(struct report *report, struct arena *arena,
                           const struct capture *capture) {
    const char *name = capture->differing.items[0];
    const char *meant =
        capture->meant == capture->user
            ? "its own"
            : arena_printf(arena, "that of %s", path_name(capture->meant->library.path));
    report_add(
        report,
        &(struct finding){
            .severity = SEVERITY_WARNING,
            .code = "interposed-symbol",
            .cause = capture->meant == capture->user ? "own" : "linked",
            .file = capture->user->library.path,
            .subject = name,
            .message = arena_printf(arena, "its call of %s goes to %s, not to %s",
                                    demangle(arena, name), capture->captor->library.path, meant),
            .hint = capture->meant == capture->user
                        ? "hide the function, or link with -Wl,-Bsymbolic-functions"
                        : "use one of the two libraries, or give their symbols versions",
            .library = capture->captor->library.path,
            .evidence = capture->differing,
        });
}

void check_interposition(struct report *report, const struct closure *closure,
                         const struct references *diverted) {
    struct arena *arena = closure->search.arena;
    struct {
        LIST_OF(struct capture *);
    } captures = {0};
    struct map by_libraries = {0};
    for (size_t i = 0; i < diverted->count; i++) {
        struct reference call = diverted->items[i];
        if (is_deliberate(closure, call))
            continue;
        struct reference meant = meant_definition(call);
        const char *name = symbol_name(call.by->library.object, call.symbol);
        if (!meant.definer || lore_symbol_has(name, LORE_REPLACEABLE))
            continue;
        const char *key = arena_printf(arena, "%zu %zu %zu", call.by->index, call.definer->index,
                                       meant.definer->index);
        struct capture *capture = map_get(&by_libraries, key);
        if (!capture) {
            capture = map_add(arena, &by_libraries, key, ARENA_NEW(arena, struct capture, 1));
            *capture = (struct capture){call.by, call.definer, meant.definer, {0}, 0};
            LIST_PUSH(arena, &captures, capture);
        }
        if (is_same_code(call, meant))
            capture->alike++;
        else
            strings_add(arena, &capture->differing, name);
    }
    for (size_t i = 0; i < captures.count; i++)
        if (captures.items[i]->differing.count > captures.items[i]->alike)
            report_capture(report, arena, captures.items[i]);
}
