// An IFUNC's resolver runs while its caller is relocated. If the caller does not link the IFUNC's
// library, that library may not be relocated yet, and its resolver then follows unset pointers.
#include "judge/checks.h"

#include "common/path.h"
#include "read/code.h"
#include "read/relocation.h"
#include "read/symbol.h"
#include "read/version.h"
#include "resolve/order.h"

static bool is_fatal(const struct closure *closure, const struct reference *reference) {
    const struct object *definer = reference->definer->library.object;
    if (definer->machine.number != EM_X86_64)
        return version_is_glibcs(definer);
    return reference->definer == closure->program || code_trait(definer, reference->definition);
}

// A program leaves its libraries' PLT slots for the first call, when all is relocated.
static bool is_bound_at_load(const struct closure *closure, const struct reference *reference) {
    const struct object *user = reference->by->library.object;
    bool lazy =
        closure->target == closure->program && !system_variable(closure->system, "LD_BIND_NOW");
    for (struct relocation r = {0}; relocation_next(user, &r);)
        if (r.type && r.symbol == reference->symbol && !(lazy && relocation_is_lazy(user, &r)))
            return true;
    return false;
}

static void report_ifunc(struct report *report, const struct closure *closure,
                         const struct reference *reference) {
    struct arena *arena = closure->search.arena;
    const char *user = path_name(reference->by->library.path);
    const char *definer = path_name(reference->definer->library.path);
    const char *name = symbol_name(reference->by->library.object, reference->symbol);
    report_add(report,
               &(struct finding){
                   .severity = is_fatal(closure, reference) ? SEVERITY_ERROR : SEVERITY_WARNING,
                   .code = "load-failed",
                   .cause = "ifunc",
                   .file = reference->by->library.path,
                   .subject = name,
                   .message = arena_printf(arena,
                                           "%s uses the IFUNC %s of %s, which is not yet "
                                           "relocated when its resolver runs",
                                           user, name, definer),
                   .hint = arena_printf(arena, "link %s with %s", user, definer),
                   .library = reference->definer->library.path,
               });
}

void check_ifuncs(struct report *report, const struct closure *closure,
                  const struct references *indirect) {
    size_t *turns = ARENA_NEW(closure->search.arena, size_t, closure->objects.count);
    for (size_t s = 0; indirect->count && s < closure->stages.count; s++) {
        struct scope order = order_of_relocation(closure, closure->stages.items[s]);
        for (size_t i = 0; i < order.count; i++)
            turns[order.items[i]->index] = i;
    }
    for (size_t i = 0; i < indirect->count; i++) {
        const struct reference *reference = &indirect->items[i];
        if (turns[reference->definer->index] > turns[reference->by->index] &&
            is_bound_at_load(closure, reference))
            report_ifunc(report, closure, reference);
    }
}
