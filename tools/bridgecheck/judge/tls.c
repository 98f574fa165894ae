// Initial-exec thread-local storage, which dlopen must fit into a small reserve. The blocks are
// placed as glibc places them, in its order, since padding decides whether they fit.
#include "judge/checks.h"

#include "common/path.h"
#include "read/relocation.h"
#include "read/skeleton.h"
#include "read/symbol.h"
#include "resolve/order.h"

#include <stdlib.h>

// glibc plans for 144 bytes a system library, twice in each of four namespaces. From 2.32 on, only
// a further 512 bytes are open to TLS descriptors, which use the reserve if they can.
enum {
    TLS_PLANNED = 144,
    TLS_NAMESPACES = 4,
    TLS_OPTIONAL = 512,
    FIRST_WITH_TLS_TUNABLES = 32,
    TLS_LOW_ROOM = 128
};

struct reserve {
    bool downward; // x86 and s390 put the blocks below the thread's control block
    uint64_t used, end, alignment;
    uint64_t optional; // what descriptors may still take
};

// The outcome of placing a closure's blocks.
struct layout {
    struct reserve reserve;
    uint64_t room, taken; // the reserve at the start, and the sizes of the blocks that want it
    bool *placed;
    struct scope blocks; // those that must be static
    const struct loaded *refused, *by_descriptor;
};

static uint64_t tunable(const struct closure *closure, const char *key, uint64_t fallback) {
    const char *tunables = system_variable(closure->system, "GLIBC_TUNABLES");
    const char *setting = tunables ? strstr(tunables, key) : NULL;
    return setting ? (uint32_t)strtoull(setting + strlen(key), NULL, 0) : fallback;
}

// Red Hat's 2.28 has the tunables too, so an older loader is searched for their name.
static bool has_tls_tunables(const struct closure *closure) {
    static const char name[] = SKELETON_TLS_TUNABLE;
    int minor = closure->search.platform->glibc_minor;
    bool found = !minor || minor >= FIRST_WITH_TLS_TUNABLES;
    for (size_t i = 0; !found && i < closure->objects.count; i++) {
        const struct object *object = closure->objects.items[i]->library.object;
        found = object->soname && string_starts(object->soname, "ld") &&
                memmem(object->bytes, object->size, name, strlen(name));
    }
    return found;
}

static uint64_t round_up(uint64_t size, uint64_t alignment) {
    return (size + alignment - 1) / alignment * alignment;
}

// Where the used part would end with this block in it.
static uint64_t end_with(const struct reserve *reserve, const struct object *object) {
    uint64_t size = object->tls_size < UINT32_MAX ? object->tls_size : UINT32_MAX;
    uint64_t alignment = object->tls_alignment, skew = object->tls_skew;
    if (reserve->downward)
        return round_up(reserve->used + size + skew, alignment) - skew;
    return round_up(reserve->used + alignment - skew, alignment) - alignment + skew + size;
}

static struct reserve reserve_at_start(const struct closure *closure) {
    const struct platform *platform = closure->search.platform;
    unsigned machine = platform->machine.number;
    bool x86 = machine == EM_X86_64 || machine == EM_386;
    struct reserve reserve = {.downward = x86 || machine == EM_S390, .alignment = x86 ? 64 : 32};
    reserve.used = reserve.downward ? 0 : platform->machine.wide ? 16 : 8;
    for (size_t i = 0; i < closure->objects.count; i++) {
        const struct object *object = closure->objects.items[i]->library.object;
        if (closure->objects.items[i]->stage->kind != STAGE_HOST || !object->tls_size)
            continue;
        reserve.used = end_with(&reserve, object);
        if (object->tls_alignment > reserve.alignment)
            reserve.alignment = object->tls_alignment;
    }
    uint64_t namespaces = TLS_NAMESPACES, optional = TLS_OPTIONAL;
    reserve.optional = UINT64_MAX;
    if (has_tls_tunables(closure)) {
        namespaces = tunable(closure, "glibc.rtld.nns=", namespaces);
        reserve.optional = optional = tunable(closure, "glibc.rtld.optional_static_tls=", optional);
    }
    reserve.end =
        round_up(reserve.used + 2 * namespaces * TLS_PLANNED + optional, reserve.alignment);
    return reserve;
}

static void place_block(struct arena *arena, struct layout *layout, struct loaded *owner,
                        bool required) {
    const struct object *object = owner->library.object;
    struct reserve *reserve = &layout->reserve;
    if (!object->tls_size || owner->stage->kind == STAGE_HOST || layout->placed[owner->index])
        return;
    uint64_t end = end_with(reserve, object);
    bool fits = object->tls_alignment <= reserve->alignment && end <= reserve->end;
    if (!required && (!fits || end - reserve->used > reserve->optional))
        return;
    layout->placed[owner->index] = true;
    layout->taken += end - reserve->used;
    if (required) {
        LIST_PUSH(arena, &layout->blocks, owner);
    } else {
        reserve->optional -= end - reserve->used;
        layout->by_descriptor = owner;
    }
    if (fits)
        reserve->used = end;
    else if (!layout->refused)
        layout->refused = owner;
}

// The block that is placed is the definer's, whoever refers to it. NULL if there is none.
static struct loaded *block_owner(const struct closure *closure, const struct binding *binding,
                                  struct loaded *user, uint32_t symbol) {
    if (!symbol || !symbol_is_import(user->library.object, symbol))
        return user;
    for (size_t i = 0; i < binding->thread_local.count; i++) {
        const struct reference *reference = &binding->thread_local.items[i];
        if (reference->by == user && reference->symbol == symbol)
            return closure->objects.items[reference->definer->index];
    }
    return NULL;
}

static void relocate_blocks(const struct closure *closure, const struct binding *binding,
                            struct loaded *user, bool descriptors, struct layout *layout) {
    const struct object *object = user->library.object;
    const struct machine_facts *facts = machine_facts(object->machine);
    bool flagged = object->flags & DF_STATIC_TLS;
    if (!facts && flagged)
        place_block(closure->search.arena, layout, user, true);
    // The x86 linkers always set the flag, so its absence saves reading the relocations.
    bool x86 = object->machine.number == EM_X86_64 || object->machine.number == EM_386;
    if (!facts || (x86 && !flagged && !descriptors))
        return;
    for (struct relocation r = {0}; relocation_next(object, &r);) {
        bool required = r.type == facts->static_tls_relocations[0] ||
                        r.type == facts->static_tls_relocations[1];
        if (!r.type || r.symbol >= object->symbol_count ||
            !(required || (descriptors && r.type == facts->tls_descriptor_relocation)))
            continue;
        struct loaded *owner = block_owner(closure, binding, user, r.symbol);
        if (owner)
            place_block(closure->search.arena, layout, owner, required);
    }
}

static struct layout lay_out(const struct closure *closure, const struct binding *binding,
                             bool descriptors) {
    struct layout layout = {.reserve = reserve_at_start(closure),
                            .placed =
                                ARENA_NEW(closure->search.arena, bool, closure->objects.count)};
    layout.room = layout.reserve.end - layout.reserve.used;
    for (size_t s = 1; s < closure->stages.count; s++) {
        struct scope order = order_of_relocation(closure, closure->stages.items[s]);
        for (size_t i = 0; i < order.count; i++)
            relocate_blocks(closure, binding, order.items[i], descriptors, &layout);
    }
    return layout;
}

static void report_block(struct report *report, const struct loaded *loaded, const char *cause,
                         const char *consequence) {
    const char *name = path_name(loaded->library.path);
    report_add(report,
               &(struct finding){
                   .severity = string_equal(cause, "may-fit") ? SEVERITY_WARNING : SEVERITY_ERROR,
                   .code = "static-tls",
                   .cause = cause,
                   .file = loaded->library.path,
                   .subject = name,
                   .message = arena_printf(
                       report->arena, "%s needs %llu bytes of static TLS, %s", name,
                       (unsigned long long)loaded->library.object->tls_size, consequence),
                   .hint = "build it and its users without -ftls-model=initial-exec, or load it "
                           "at start-up with LD_PRELOAD",
               });
}

static void report_layout(struct report *report, const struct closure *closure,
                          const struct layout *layout) {
    struct arena *arena = closure->search.arena;
    const struct loaded *largest = layout->blocks.items[0];
    for (size_t i = 1; i < layout->blocks.count; i++)
        if (layout->blocks.items[i]->library.object->tls_size > largest->library.object->tls_size)
            largest = layout->blocks.items[i];
    const char *sums = arena_printf(
        arena, "and %s: %llu bytes in all with padding%s, against a reserve of %llu",
        layout->refused ? "dlopen has no room" : "fails if other libraries use the room first",
        (unsigned long long)layout->taken,
        layout->by_descriptor ? arena_printf(arena, " and with TLS descriptors, as of %s",
                                             path_name(layout->by_descriptor->library.path))
                              : "",
        (unsigned long long)layout->room);
    for (size_t i = 0; i < layout->blocks.count; i++) {
        const struct loaded *loaded = layout->blocks.items[i];
        const struct object *object = loaded->library.object;
        bool notable = loaded == closure->target || object->tls_size > TLS_PLANNED ||
                       (loaded == largest && layout->taken + TLS_LOW_ROOM > layout->room);
        if (object->tls_alignment > layout->reserve.alignment)
            report_block(report, loaded, "alignment",
                         arena_printf(arena,
                                      "aligned to %llu, and dlopen can give no more than %llu",
                                      (unsigned long long)object->tls_alignment,
                                      (unsigned long long)layout->reserve.alignment));
        else if (layout->refused ? loaded == largest && layout->taken > layout->room : notable)
            report_block(report, loaded, layout->refused ? "too-large" : "may-fit", sums);
    }
}

void check_tls(struct report *report, const struct closure *closure,
               const struct binding *binding) {
    if (closure->target == closure->program)
        return;
    // Finding the descriptors means reading every relocation, so that waits until they can matter.
    struct layout layout = lay_out(closure, binding, false);
    uint64_t left = layout.reserve.end - layout.reserve.used;
    if (layout.blocks.count && !layout.refused &&
        (left < TLS_LOW_ROOM || left - TLS_LOW_ROOM < layout.reserve.optional))
        layout = lay_out(closure, binding, true);
    if (layout.blocks.count)
        report_layout(report, closure, &layout);
}
