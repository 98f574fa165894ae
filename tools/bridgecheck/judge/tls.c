// Initial-exec thread-local storage, which dlopen must fit into a small reserve.
#include "judge/checks.h"

#include "common/path.h"
#include "read/relocation.h"
#include "read/symbol.h"

#include <stdlib.h>

// glibc reserves 1664 bytes, of which a tunable sets 512. Rounding the program's own block up to
// the thread's alignment leaves up to 64 more. It plans for 144 bytes a system library.
enum {
    TLS_FIXED_RESERVE = 1152,
    TLS_OPTIONAL_RESERVE = 512,
    TLS_ROUNDING = 64,
    TLS_PLANNED = 144
};

static uint64_t reserve_of(const struct system *system) {
    static const char key[] = "glibc.rtld.optional_static_tls=";
    const char *tunables = system_variable(system, "GLIBC_TUNABLES");
    const char *setting = tunables ? strstr(tunables, key) : NULL;
    return TLS_FIXED_RESERVE +
           (setting ? strtoull(setting + sizeof key - 1, NULL, 0) : TLS_OPTIONAL_RESERVE);
}

// The block that must be static is the definer's, whoever refers to it.
static void mark_static_blocks(const struct binding *binding, const struct loaded *user,
                               bool *marked) {
    const struct object *object = user->library.object;
    const struct machine_facts *facts = machine_facts(object->machine);
    bool flagged = object->flags & DF_STATIC_TLS;
    if (!facts)
        marked[user->index] |= flagged;
    // The x86 linkers always set the flag, so its absence saves reading the relocations.
    if (!facts ||
        (!flagged && (object->machine.number == EM_X86_64 || object->machine.number == EM_386)))
        return;
    for (struct relocation r = {0}; relocation_next(object, &r);) {
        if (!r.type || r.symbol >= object->symbol_count ||
            (r.type != facts->static_tls_relocations[0] &&
             r.type != facts->static_tls_relocations[1]))
            continue;
        if (!r.symbol || !symbol_is_import(object, r.symbol))
            marked[user->index] = true;
        for (size_t i = 0; r.symbol && i < binding->thread_local.count; i++) {
            const struct reference *reference = &binding->thread_local.items[i];
            if (reference->by == user && reference->symbol == r.symbol)
                marked[reference->definer->index] = true;
        }
    }
}

static void report_block(struct report *report, const struct loaded *loaded, bool fails,
                         const char *consequence) {
    const char *name = path_name(loaded->library.path);
    report_add(report,
               &(struct finding){
                   .severity = fails ? SEVERITY_ERROR : SEVERITY_WARNING,
                   .code = "static-tls",
                   .cause = fails ? "too-large" : "may-fit",
                   .file = loaded->library.path,
                   .subject = name,
                   .message = arena_printf(
                       report->arena, "%s needs %llu bytes of static TLS, %s", name,
                       (unsigned long long)loaded->library.object->tls_size, consequence),
                   .hint = "build it and its users without -ftls-model=initial-exec, or load it "
                           "at start-up with LD_PRELOAD",
               });
}

void check_tls(struct report *report, const struct closure *closure,
               const struct binding *binding) {
    struct arena *arena = closure->search.arena;
    if (closure->target == closure->program)
        return;
    bool *marked = ARENA_NEW(arena, bool, closure->objects.count);
    for (size_t i = 0; i < closure->objects.count; i++)
        if (closure->objects.items[i]->stage->kind != STAGE_HOST)
            mark_static_blocks(binding, closure->objects.items[i], marked);

    struct scope blocks = {0};
    const struct loaded *largest = NULL;
    uint64_t total = 0, reserve = reserve_of(closure->system);
    for (size_t i = 0; i < closure->objects.count; i++) {
        struct loaded *loaded = closure->objects.items[i];
        uint64_t size = loaded->library.object->tls_size;
        if (!marked[i] || !size || loaded->stage->kind == STAGE_HOST)
            continue;
        LIST_PUSH(arena, &blocks, loaded);
        total += size < UINT32_MAX ? size : UINT32_MAX;
        if (!largest || size > largest->library.object->tls_size)
            largest = loaded;
    }
    bool fails = largest && total > reserve + TLS_ROUNDING;
    const char *sums =
        arena_printf(arena, "and %s: %llu bytes in all, against a reserve of about %llu",
                     fails ? "dlopen has no room" : "fails if other libraries use the room first",
                     (unsigned long long)total, (unsigned long long)reserve);
    for (size_t i = 0; i < blocks.count; i++) {
        const struct loaded *loaded = blocks.items[i];
        bool notable = loaded == closure->target ||
                       loaded->library.object->tls_size > TLS_PLANNED ||
                       (loaded == largest && total > reserve - TLS_ROUNDING);
        if (fails ? loaded == largest : notable)
            report_block(report, loaded, fails, sums);
    }
}
