// The target system that the options describe.
#include "cli/command.h"

#include "common/path.h"
#include "resolve/host_record.h"
#include "resolve/python.h"

#include <errno.h>
#include <unistd.h>

const struct option_spec system_options[] = {
    {"library-path", 'L', "DIR", "search DIR, as if it were first on LD_LIBRARY_PATH"},
    {"preload", 0, "FILE", "take FILE as loaded already, with RTLD_GLOBAL"},
    {"provided", 0, "GLOB", "libraries that the target host supplies and this one may lack"},
    {"sysroot", 0, "DIR", "resolve against the system under DIR"},
    {"ignore-environment", 0, NULL, "ignore LD_LIBRARY_PATH, LD_PRELOAD, PYTHONPATH and noexec"},
    {"before-torch", 0, NULL, "take nothing as opened after `import torch`"},
    {"python", 0, "EXE", "the interpreter that loads it, and whose torch is meant"},
    {"host", 0, "PROGRAM", "the program that opens it as a plug-in: node, perl, postgres..."},
    {0},
};

// A path into the sysroot must start as the store spells the sysroot, or links would lead out.
const char *call_locate(const struct call *call, const char *path) {
    const char *root = call->store.sysroot;
    if (!root)
        return path;
    const char *absolute = path_absolute(call->arena, path);
    for (const char *end = absolute; end; end = strchr(end + 1, '/')) {
        const char *start = arena_copy(call->arena, absolute, (size_t)(end - absolute));
        if (string_equal(path_real(call->arena, start), root))
            return path_join(call->arena, root, end);
    }
    if (string_equal(path_real(call->arena, path), root))
        return root;
    return access(path, F_OK) == 0 ? path : store_rooted(&call->store, path);
}

const char *call_locate_on_target(const struct call *call, const char *path) {
    const char *inside = store_rooted(&call->store, path);
    return call->store.snapshot && *path == '/' && store_real_path(&call->store, inside)
               ? inside
               : call_locate(call, path);
}

static bool set_up_sysroot(struct call *call) {
    const char *given = call_value(call, "sysroot");
    const char *root = given ? path_real(call->arena, given) : "/";
    if (!root || !path_is_folder(root))
        return call_reject(call, "path", "--sysroot %s: there is no such folder", given);
    call->store.sysroot = string_equal(root, "/") ? NULL : root;
    const char *flaw = host_record_read(&call->store);
    return !flaw || call_reject(call, "path", "--sysroot %s: %s", given, flaw);
}

static bool set_up_python(struct call *call) {
    const struct store *store = &call->store;
    const char *given = call_value(call, "python"), *error = NULL;
    if (!given && call_value(call, "import"))
        given = "python3";
    if (!given)
        return true;
    bool may_run = call_value(call, "import") || call_value(call, "load");
    const struct interpreter *python = call->system.python =
        python_open(&call->system, call_locate_on_target(call, given), may_run, &error);
    if (store->snapshot && !(python && path_within(python->path, store->sysroot))) {
        const char *taken = lines_value(store->snapshot, "python");
        return call_reject(call, "path", "--python %s: the snapshot has no such interpreter; %s%s",
                           given, taken ? "it has " : "take it with --python", taken ? taken : "");
    }
    return python || call_reject(call, "path", "--python %s: %s", given, error);
}

static bool set_up_host(struct call *call) {
    const char *given = call_value(call, "host");
    if (!given)
        return true;
    if (call->system.python)
        return call_reject(call, "arguments",
                           "--host names the program, and so do --python and --import; give one");
    const char *path = strchr(given, '/') ? call_locate_on_target(call, given)
                                          : system_find_program(&call->system, given);
    if (path && call->store.snapshot && *given == '/' && !path_within(path, call->store.sysroot))
        return call_reject(call, "path",
                           "--host %s: the snapshot has no such program; take it with --host, or "
                           "name a program of your own by a relative path",
                           given);
    struct object *object = path ? store_open(&call->store, path) : NULL;
    if (!object)
        return call_reject(call, "path", "--host %s: there is no such program", given);
    if (object->is_script)
        return call_reject(call, "path",
                           "--host %s: it is a script; name the program that it starts", given);
    if (object->defect.cause)
        return call_reject(call, "path", "--host %s: it %s", given, object->defect.detail);
    if (!object->interpreter)
        return call_reject(call, "path", "--host %s: it is %s", given,
                           object->is_program ? "linked statically, and has nothing for a plug-in"
                                              : "a library; pass it to --preload");
    call->system.host = (struct library){path, object};
    return true;
}

static bool set_up_preloads(struct call *call) {
    struct strings preloads = call_values(call, "preload");
    for (size_t i = 0; i < preloads.count; i++) {
        const char *path = call_locate_on_target(call, preloads.items[i]);
        if (strchr(path, '/') && !store_open(&call->store, path))
            return call_reject(call, "path", "--preload %s: %s", preloads.items[i],
                               strerror(errno));
        strings_add(call->arena, &call->system.preloads, path);
    }
    return true;
}

bool call_set_up_system(struct call *call) {
    struct system *system = &call->system;
    if (!set_up_sysroot(call))
        return false;
    system->provided = call_values(call, "provided");
    system->ignore_environment = call_value(call, "ignore-environment");
    system->before_torch = call_value(call, "before-torch");
    struct strings folders = call_values(call, "library-path");
    for (size_t i = 0; i < folders.count; i++)
        strings_add(call->arena, &system->library_folders,
                    call_locate_on_target(call, folders.items[i]));
    return set_up_python(call) && call_install(call) && set_up_preloads(call) && set_up_host(call);
}
