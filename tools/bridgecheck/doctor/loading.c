#include "doctor/loading.h"

#include "common/path.h"
#include "doctor/rules.h"
#include "judge/verify.h"
#include "resolve/closure.h"

static struct strings known_folders(struct arena *arena, const struct sdk *sdk,
                                    const struct python *python) {
    struct strings folders = {0};
    strings_add(arena, &folders, python->ixformer.root);
    for (size_t i = 0; i < python->torch.libraries.count; i++)
        strings_add_once(arena, &folders, path_folder(arena, python->torch.libraries.items[i]));
    if (sdk->driver_dir)
        strings_add_once(arena, &folders, sdk->driver_dir);
    if (sdk->library_dir)
        strings_add_once(arena, &folders, sdk->library_dir);
    return folders;
}

static void add_closure_folders(struct system *system, struct library library,
                                struct strings *folders) {
    struct arena *arena = system->store->arena;
    struct needs needs = closure_needs(closure_build(arena, system, library));
    for (size_t i = 0; i < needs.count; i++) {
        const char *path = needs.items[i]->sighting.library.path;
        const char *folder = path ? path_real(arena, path_folder(arena, path)) : NULL;
        if (folder)
            strings_add_once(arena, folders, folder);
    }
}

struct strings loading_runtime_dirs(struct store *store, const struct libraries *libraries,
                                    const struct sdk *sdk, const struct python *python) {
    struct arena *arena = store->arena;
    struct strings folders = known_folders(arena, sdk, python), used = {0}, kept = {0};
    struct system system = {.store = store, .library_folders = folders};
    for (size_t i = 0; i < libraries->count; i++)
        add_closure_folders(&system, libraries->items[i], &used);
    struct strings entries = strings_words(arena, rule_environment("LD_LIBRARY_PATH"), ":");
    for (size_t i = 0; i < entries.count; i++) {
        const char *real = *entries.items[i] == '/' ? path_real(arena, entries.items[i]) : NULL;
        if (real && strings_contain(&used, real))
            strings_add_once(arena, &folders, real);
    }
    const char *unwanted = arena_printf(arena, "(%s)", rule_values(arena, "no_run_path").items[0]);
    for (size_t i = 0; i < folders.count; i++) {
        if (!doctor_capture(arena, unwanted, folders.items[i]))
            strings_add(arena, &kept, folders.items[i]);
    }
    return kept;
}

bool loading_is_python_symbol(const char *name) {
    name += *name == '_';
    return string_starts(name, "Py") && (name[2] == '_' || (name[2] >= 'A' && name[2] <= 'Z'));
}

// A missing library explains more than the undefined symbols that come with it.
static const struct finding *first_obstacle(struct system *system, struct library library) {
    struct report report = {.arena = system->store->arena};
    struct manifest nothing = {0};
    verify_file(&report, system, &(struct demands){.manifest = &nothing}, library);
    const struct finding *first = NULL;
    for (size_t i = 0; i < report.findings.count; i++) {
        const struct finding *finding = &report.findings.items[i];
        bool excused = finding->severity != SEVERITY_ERROR ||
                       string_equal(finding->code, "module-init") ||
                       (finding->subject && loading_is_python_symbol(finding->subject));
        if (!excused && string_equal(finding->code, "missing-library"))
            return finding;
        if (!excused && !first)
            first = finding;
    }
    return first;
}

const char *loading_problem(struct store *store, const struct libraries *libraries,
                            const struct strings *runtime_dirs, const struct python *python) {
    struct arena *arena = store->arena;
    for (size_t i = 0; i < libraries->count; i++) {
        struct system system = {.store = store, .library_folders = *runtime_dirs};
        strings_add(arena, &system.provided, "libcuda.so*");
        const struct finding *obstacle = first_obstacle(&system, libraries->items[i]);
        if (obstacle && string_equal(obstacle->code, "undefined-symbol")) {
            // A library may leave it to its users to link torch.
            system.preloads = python->torch.libraries;
            obstacle = first_obstacle(&system, libraries->items[i]);
        }
        if (obstacle && string_equal(obstacle->code, "missing-library"))
            return arena_printf(arena,
                                "%s needs %s, which is missing. Add its folder to LD_LIBRARY_PATH.",
                                path_name(obstacle->file), obstacle->subject);
        if (obstacle)
            return arena_printf(arena, "%s would not load: %s; %s.",
                                path_name(libraries->items[i].path), obstacle->message,
                                obstacle->hint ? obstacle->hint : "reinstall it");
    }
    return NULL;
}
