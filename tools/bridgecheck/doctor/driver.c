#include "doctor/driver.h"

#include "doctor/rules.h"
#include "doctor/warning.h"
#include "resolve/closure.h"

static const char DRIVER_LIBRARY[] = "libcuda.so.1";

const char *driver_advice(struct arena *arena, const char *name) {
    if (!string_among(name, "libcuda.so.1 libixml.so libixthunk.so ixsmi"))
        return NULL;
    return arena_printf(arena,
                        "%s comes with the driver: install that on the host, and mount the host's "
                        "file into a container. A build does not need it",
                        name);
}

// Hosts are reported to run SDK 4.3.8 on driver 4.3.0, and 3.2.3 on 3.2.1, but not 4.5.0 on 4.4.0.
// So only the first two numbers count.
static bool is_newer_release(struct arena *arena, const char *version, const char *other) {
    static const char release[] = "^([0-9]+\\.[0-9]+)";
    version = version ? doctor_capture(arena, release, version) : NULL;
    other = other ? doctor_capture(arena, release, other) : NULL;
    return version && other && strverscmp(version, other) > 0;
}

// Looks where the loader would look on behalf of the SDK's runtime, under the bridge's run path.
static bool lacks_driver_library(struct store *store, const struct sdk *sdk) {
    struct arena *arena = store->arena;
    struct system system = {.store = store};
    if (sdk->driver_dir)
        strings_add(arena, &system.library_folders, sdk->driver_dir);
    strings_add(arena, &system.library_folders, sdk->library_dir);
    const char *path = rule_file(arena, sdk->root, "runtime");
    struct library runtime = {path, store_open(store, path)};
    if (!runtime.object || runtime.object->defect.cause)
        return false;
    const struct closure *closure = closure_build(arena, &system, runtime);
    struct sighting driver =
        search_places(&closure->search, &closure->target->places, DRIVER_LIBRARY, false);
    return !driver.library.object;
}

// A host that only builds has no driver, and so this is no warning.
static void note_missing_part(struct report *report, struct strings *missing, const char *cause,
                              const char *name) {
    strings_add(report->arena, missing, name);
    report_add(report,
               &(struct finding){.severity = SEVERITY_NOTE,
                                 .code = "missing-driver",
                                 .cause = cause,
                                 .message = arena_printf(report->arena, "%s was not found", name),
                                 .hint = driver_advice(report->arena, name)});
}

struct strings driver_check(struct report *report, struct store *store, const struct sdk *sdk,
                            const struct cards *cards) {
    struct arena *arena = report->arena;
    struct strings missing = {0};
    if (!sdk->root)
        return missing;
    if (lacks_driver_library(store, sdk))
        note_missing_part(report, &missing, "library", DRIVER_LIBRARY);
    if (cards->missing_part && driver_advice(arena, cards->missing_part))
        note_missing_part(report, &missing, "ixsmi", cards->missing_part);
    if (is_newer_release(arena, sdk->version, cards->driver_version))
        doctor_warn(report, "mismatch", "old-driver",
                    arena_printf(arena, "the SDK, %s, is newer than the driver, %s", sdk->version,
                                 cards->driver_version),
                    "calls on the card may fail with CUDA error 801 or 803; upgrade the host's "
                    "driver, or use an SDK or image of the driver's release");
    return missing;
}
