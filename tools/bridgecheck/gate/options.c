// Turns the settings of a gate into the checker's options.
#include "gate/gate.h"

#include "common/path.h"

static struct strings gate_values(const struct gate *gate, const char *name) {
    const char *start = arena_printf(gate->arena, "%s=", name);
    struct strings values = {0};
    for (size_t i = 0; i < gate->settings.count; i++) {
        const char *setting = gate->settings.items[i];
        if (string_starts(setting, start) && setting[strlen(start)])
            strings_add(gate->arena, &values, setting + strlen(start));
    }
    return values;
}

const char *gate_setting(const struct gate *gate, const char *name) {
    struct strings values = gate_values(gate, name);
    return values.count > 0 ? values.items[0] : NULL;
}

static void add_gate_option(const struct gate *gate, struct strings *options, const char *option,
                            const char *value) {
    strings_add(gate->arena, options, option);
    strings_add(gate->arena, options, value);
}

static void add_for_each_value(const struct gate *gate, struct strings *options, const char *option,
                               const char *setting) {
    struct strings values = gate_values(gate, setting);
    for (size_t i = 0; i < values.count; i++)
        add_gate_option(gate, options, option, values.items[i]);
}

struct strings gate_search_options(const struct gate *gate) {
    struct arena *arena = gate->arena;
    struct strings options = {0};
    add_for_each_value(gate, &options, "-L", "LIBRARY_DIRECTORIES");
    add_for_each_value(gate, &options, "--preload", "PRELOAD");
    add_for_each_value(gate, &options, "--sysroot", "SYSROOT");
    add_for_each_value(gate, &options, "--python", "PYTHON");
    const char *host = gate_setting(gate, "HOST"), *build_tree = gate_setting(gate, "build_tree");
    // With a snapshot, an absolute path would mean the target's program and not the project's own.
    if (host && build_tree && gate_setting(gate, "SYSROOT") && path_within(host, build_tree))
        host = path_join(arena, ".", path_relative(arena, ".", host));
    if (host)
        add_gate_option(gate, &options, "--host", host);
    return options;
}

struct strings gate_verify_options(const struct gate *gate, bool may_run) {
    struct strings options = gate_search_options(gate), own = gate_values(gate, "OPTIONS");
    add_for_each_value(gate, &options, "--provided", "PROVIDED");
    add_for_each_value(gate, &options, "--manifest", "MANIFEST");
    add_for_each_value(gate, &options, "--tier", "TIER");
    add_for_each_value(gate, &options, "--arch", "ARCH");
    bool obeys_keywords = may_run && !gate_setting(gate, "why_not_run");
    if (obeys_keywords && string_equal(gate_setting(gate, "LOAD"), "TRUE"))
        strings_add(gate->arena, &options, "--load");
    if (obeys_keywords && string_equal(gate_setting(gate, "IMPORT"), "TRUE"))
        strings_add(gate->arena, &options, "--import");
    for (size_t i = 0; i < own.count; i++)
        if (may_run || !string_among(own.items[i], "--load --import"))
            strings_add(gate->arena, &options, own.items[i]);
    return options;
}

// With a SYSROOT and no DESTDIR, the prefix is copied to the target afterwards. So the libraries
// that the prefix holds on this machine, where $ORIGIN leads, go along.
static void add_bundled_folders(const struct gate *gate, struct strings *options) {
    static const char *const origins[] = {"$ORIGIN", "${ORIGIN}"};
    struct strings entries = gate_values(gate, "run_path");
    const char *home = gate_setting(gate, "home");
    for (size_t i = 0; home && i < entries.count; i++)
        for (size_t j = 0; j < COUNT_OF(origins); j++) {
            if (!string_starts(entries.items[i], origins[j]))
                continue;
            const char *rest = entries.items[i] + strlen(origins[j]);
            const char *folder = arena_printf(gate->arena, "%s%s", home, rest);
            if (path_is_folder(folder))
                add_gate_option(gate, options, "-L", folder);
        }
}

// The target has this machine's folders, the SDK's among them. With no DESTDIR it is this very
// machine, and so the files under the prefix stay, whichever package owns them.
void gate_add_install_options(const struct gate *gate, struct strings *options) {
    struct arena *arena = gate->arena;
    const char *destdir = gate_setting(gate, "destdir");
    if (!destdir && gate_setting(gate, "SYSROOT"))
        add_bundled_folders(gate, options);
    add_for_each_value(gate, options, "--forbid-rpath", "build_tree");
    add_for_each_value(gate, options, "--forbid-rpath", "forbidden");
    strings_add(arena, options, "--ignore-environment");
    strings_add(arena, options, "--ldconfig");
    add_gate_option(gate, options, "--on-target", "/");
    if (!destdir)
        add_for_each_value(gate, options, "--on-target", "prefix");
    struct strings stages = gate_values(gate, "stages"), distinct = {0};
    if (destdir)
        strings_add(arena, &distinct, path_normal(arena, destdir));
    for (size_t i = 0; i < stages.count; i++)
        strings_add_once(arena, &distinct, path_normal(arena, stages.items[i]));
    for (size_t i = 0; i < distinct.count; i++)
        if (path_is_folder(distinct.items[i]))
            add_gate_option(gate, options, "--destdir", distinct.items[i]);
}
