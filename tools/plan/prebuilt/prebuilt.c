#include "plan/prebuilt/prebuilt.h"

#include "common/path.h"
#include "plan/prebuilt/compare.h"
#include "plan/prebuilt/inspect.h"
#include "plan/prebuilt/locate.h"
#include "plan/record.h"

#include <unistd.h>

// Sets `*module` to the prebuilt's Python module, if this host wants one and can use it.
static const char *choose_module(struct arena *arena, const char *library, const char *theirs,
                                 const char *ours, const char **module) {
    const char *made = record_text(arena, theirs, "module");
    const char *wanted = record_text(arena, ours, "module");
    if (!*made || !*wanted)
        return NULL;
    if (!string_equal(made, wanted))
        return arena_printf(arena, "its Python module is %s, and this build's is %s", made, wanted);
    const char *found = locate_module(arena, library, wanted);
    if (!found)
        return arena_printf(arena, "it is incomplete: its Python module %s is not beside it", made);
    // A module with another run path or other code is built again, and the library still serves.
    if (compare_keys_agree(arena, theirs, ours, "module-layout module-sources"))
        *module = found;
    return NULL;
}

// Why the file is not reused, or NULL. The file's code is run last, once all else is in order.
static const char *judge_library(struct arena *arena, const struct facts *facts,
                                 const struct plan *plan, const char *ours, const char *library,
                                 struct prebuilt_choice *choice) {
    const char *reason = inspect_damage(arena, facts, library);
    if (reason)
        return reason;
    const char *theirs = inspect_record(arena, library), *module = NULL;
    if (!theirs)
        return inspect_foreign_bridge(arena, facts, library);
    reason = compare_records(arena, theirs, ours, plan, library);
    if (!reason)
        reason = choose_module(arena, library, theirs, ours, &module);
    if (!reason)
        reason = inspect_loading(arena, facts, library, module, &choice->watched);
    if (!reason) {
        choice->library = library;
        choice->record = theirs;
        choice->module = module;
    }
    return reason;
}

// The notes become a CMake list, which a semicolon or a lone bracket would split wrongly.
static const char *refusal_note(struct arena *arena, const char *library, const char *reason) {
    char *plain = arena_string(arena, reason);
    for (char *at = plain; (at = strpbrk(at, "[];"));)
        *at = ' ';
    for (size_t end = strlen(plain); end > 0 && strchr(". ", plain[end - 1]);)
        plain[--end] = '\0';
    return arena_printf(arena, "%s is not reused: %s.", library, plain);
}

static bool is_in_output_folder(struct arena *arena, const struct facts *facts, const char *file) {
    const char *real = path_real(arena, file);
    return real && string_equal(path_folder(arena, real),
                                path_real(arena, facts_text(facts, "library-folder")));
}

struct prebuilt_choice prebuilt_choose(struct arena *arena, const struct facts *facts,
                                       const struct plan *plan, const char *record) {
    struct prebuilt_choice choice = {0};
    const char *given = facts_text(facts, "prebuilt");
    struct strings libraries = locate_libraries(arena, given, record, &choice.watched);
    if (libraries.count == 0) {
        const char *why = access(given, F_OK) == 0
                              ? "holds no bridge, and no corex-<version>-<arch> folder with one"
                              : "does not exist";
        strings_add(arena, &choice.notes, arena_printf(arena, "%s %s.", given, why));
    }
    for (size_t i = 0; i < libraries.count && !choice.library; i++) {
        const char *library = libraries.items[i];
        if (is_in_output_folder(arena, facts, library)) {
            choice.error = arena_printf(arena,
                                        "IXBRIDGE_PREBUILT leads to %s, which this build would "
                                        "overwrite. Use another build folder, or clear it with "
                                        "-DIXBRIDGE_PREBUILT=",
                                        library);
            return choice;
        }
        const char *reason = judge_library(arena, facts, plan, record, library, &choice);
        strings_add(arena, &choice.notes,
                    reason ? refusal_note(arena, library, reason)
                           : arena_printf(arena, "%s is reused.", library));
    }
    if (!choice.library)
        strings_add(arena, &choice.notes, "The bridge is built from source.");
    return choice;
}
