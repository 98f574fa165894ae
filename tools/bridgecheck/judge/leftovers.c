// `make install` keeps no record, so nothing tells its old files from those of other software.
#include "judge/checks.h"

#include "common/path.h"

static bool may_be_left_over(const struct closure *closure, const struct need *need) {
    const struct store *store = closure->search.store;
    if (!need->found || need->found->member || system_provides(closure->system, need->name))
        return false;
    const char *real = store_real_path(store, need->found->library.path);
    // The loader's own folders are the distribution's.
    const struct strings *defaults = &closure->search.platform->default_folders;
    return real && !strings_contain(defaults, path_folder(closure->search.arena, real)) &&
           !target_keeps(store, real) &&
           strings_contain(&store->overlay.unrecorded, target_home_of(closure->search.arena, real));
}

void check_leftovers(struct report *report, const struct closure *closure) {
    const struct loaded *target = closure->target;
    if (!target->member || !closure->search.store->overlay.unrecorded.count)
        return;
    for (size_t i = 0; i < target->needs.count; i++) {
        const struct need *need = &target->needs.items[i];
        if (may_be_left_over(closure, need))
            report_add(
                report,
                &(struct finding){
                    .severity = SEVERITY_WARNING,
                    .code = "assumed",
                    .cause = "old-release",
                    .file = target->library.path,
                    .subject = need->name,
                    .message = arena_printf(closure->search.arena,
                                            "%s is not in the install, and lies among the files of "
                                            "an earlier one, which no package owns",
                                            need->found->library.path),
                    .hint = "install it too, or pass --provided if the target gets it elsewhere"});
    }
}
