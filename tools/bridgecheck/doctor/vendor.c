#include "doctor/vendor.h"

#include "common/path.h"
#include "doctor/loading.h"
#include "doctor/rules.h"
#include "doctor/warning.h"
#include "judge/listing.h"
#include "read/symbol.h"

#include <errno.h>

static struct libraries open_libraries(struct store *store, const struct strings *paths,
                                       struct vendor *vendor) {
    struct libraries sound = {0};
    for (size_t i = 0; i < paths->count; i++) {
        struct vendor_library entry = {.path = paths->items[i]};
        struct object *object = store_open(store, entry.path);
        entry.defect = object ? object->defect.detail : arena_string(store->arena, strerror(errno));
        entry.size = object ? (long long)object->size : 0;
        if (object && !object->defect.cause) {
            for (uint32_t symbol = 1; symbol < object->symbol_count; symbol++)
                entry.exports += symbol_is_export(object, symbol);
            LIST_PUSH(store->arena, &sound, (struct library){entry.path, object});
        }
        LIST_PUSH(store->arena, &vendor->libraries, entry);
    }
    return sound;
}

// The demangled exports of one namespace.
static struct strings api_exports(struct arena *arena, struct library library, const char *name) {
    const char *prefix = arena_printf(arena, "%s::", name);
    struct listing listing =
        listing_of(arena, library.object, &(struct strings){&prefix, 1, 1}, false);
    struct strings names = {0};
    for (size_t i = 0; i < listing.count; i++) {
        if (string_starts(listing.items[i].demangled, prefix))
            strings_add(arena, &names, listing.items[i].demangled);
    }
    return names;
}

// The API of which one library exports most. Returns those exports.
static struct strings choose_api(struct arena *arena, struct vendor *vendor,
                                 const struct libraries *sound) {
    struct strings apis = rule_values(arena, "apis"), most = {0};
    struct library best = {0};
    for (size_t i = 0; i < apis.count; i++) {
        struct strings pair = strings_split(arena, apis.items[i], "=");
        for (size_t j = 0; j < sound->count; j++) {
            struct strings exports = api_exports(arena, sound->items[j], pair.items[1]);
            if (exports.count > most.count) {
                most = exports;
                best = sound->items[j];
                vendor->api = pair.items[0];
                vendor->api_namespace = pair.items[1];
            }
        }
    }
    if (!best.object)
        return most;
    LIST_PUSH(arena, &vendor->linked, best);
    for (size_t i = 0; i < sound->count; i++) {
        struct library other = sound->items[i];
        if (other.object != best.object && string_starts(path_name(other.path), "lib") &&
            api_exports(arena, other, vendor->api_namespace).count > 0)
            LIST_PUSH(arena, &vendor->linked, other);
    }
    return most;
}

bool vendor_links(const struct vendor *vendor, const char *path) {
    for (size_t i = 0; i < vendor->linked.count; i++) {
        if (string_equal(vendor->linked.items[i].path, path))
            return true;
    }
    return false;
}

const char *vendor_string_abi(const char *demangled) {
    if (strstr(demangled, "std::__cxx11::basic_string<"))
        return "1";
    const char *plain = strstr(demangled, "std::string");
    bool old =
        strstr(demangled, "std::basic_string<") || (plain && plain[strlen("std::string")] != '_');
    return old ? "0" : NULL;
}

static void read_imports(struct arena *arena, struct vendor *vendor) {
    struct text evidence = {.arena = arena};
    text_add(&evidence, strings_join(arena, &vendor->exports, "\n"));
    for (size_t i = 0; i < vendor->linked.count; i++) {
        const struct object *object = vendor->linked.items[i].object;
        struct listing imports = listing_of(arena, object, &(struct strings){0}, true);
        for (size_t j = 0; j < imports.count; j++) {
            const char *name = imports.items[j].demangled;
            if (string_starts(name, "c10::") || string_starts(name, "at::"))
                text_printf(&evidence, "\n%s", name);
            vendor->needs_python |= loading_is_python_symbol(name);
        }
    }
    vendor->abi = vendor_string_abi(text_string(&evidence));
}

static const char *no_api_reason(struct arena *arena, const char *root) {
    struct strings namespaces = rule_values(arena, "apis");
    for (size_t i = 0; i < namespaces.count; i++)
        namespaces.items[i] = strings_split(arena, namespaces.items[i], "=").items[1];
    return arena_printf(arena,
                        "No library in %s exports a function of %s. Reinstall it, or set "
                        "Ixformer_ROOT to another copy.",
                        root, strings_join(arena, &namespaces, " or "));
}

static void warn_of_mixed_parts(struct report *report, const struct vendor *vendor,
                                const struct sdk *sdk, const struct python *python) {
    struct arena *arena = report->arena;
    const char *release = sdk->version ? sdk->version : "";
    const char *const parts[][2] = {
        {"the SDK is", doctor_capture(arena, "^([0-9]+\\.[0-9]+(\\.[0-9]+)?)", release)},
        {"torch was built for", python->torch.corex_version},
        {"ixformer was built for", python->ixformer.corex_version}};
    struct strings claims = {0}, versions = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (!parts[i][1])
            continue;
        strings_add(arena, &claims, arena_printf(arena, "%s CoreX %s", parts[i][0], parts[i][1]));
        strings_add_once(arena, &versions, parts[i][1]);
    }
    if (versions.count > 1)
        doctor_warn(
            report, "mismatch", "corex-version",
            arena_printf(arena, "the +corex tags disagree: %s", strings_join(arena, &claims, ", ")),
            "such a mix may work; the trial shows whether this one does");
    if (!string_equal(vendor->abi, python->torch_abi))
        doctor_warn(report, "mismatch", "string-abi",
                    arena_printf(arena, "ixformer has _GLIBCXX_USE_CXX11_ABI=%s, and torch %s",
                                 vendor->abi, python->torch_abi),
                    "use the Python whose torch ixformer was built for");
}

struct vendor vendor_read(struct report *report, struct store *store, const struct sdk *sdk,
                          const struct python *python) {
    struct arena *arena = report->arena;
    const struct package *package = &python->ixformer;
    struct vendor vendor = {.reason = package->problem};
    struct libraries sound = open_libraries(store, &package->libraries, &vendor);
    if (vendor.reason)
        return vendor;
    vendor.exports = choose_api(arena, &vendor, &sound);
    if (!vendor.api) {
        vendor.reason = no_api_reason(arena, package->root);
        return vendor;
    }
    read_imports(arena, &vendor);
    if (!vendor.abi)
        vendor.abi = python->torch_abi;
    vendor.runtime_dirs = loading_runtime_dirs(store, &sound, sdk, python);
    if (python->torch.problem) {
        vendor.reason =
            arena_printf(arena, "%s needs torch. %s", package->root, python->torch.problem);
        return vendor;
    }
    vendor.load_problem = loading_problem(store, &vendor.linked, &vendor.runtime_dirs, python);
    warn_of_mixed_parts(report, &vendor, sdk, python);
    return vendor;
}
