// Whether Python can import the file under the name that it has.
#include "judge/checks.h"

#include "common/path.h"
#include "names/near_miss.h"
#include "read/symbol.h"
#include "resolve/python.h"

static bool is_ascii(const char *name) {
    while (*name && !(*name & 0x80))
        name++;
    return !*name;
}

static void report_module(struct report *report, struct library file, struct finding finding) {
    finding.code = "module-init";
    finding.file = file.path;
    report_add(report, &finding);
}

static struct near_miss explain_init(struct arena *arena, struct library file,
                                     const struct entry *wanted, const struct strings *others) {
    struct libraries alone = {&file, 1, 1};
    if (others->count)
        return (struct near_miss){
            "name", NULL, others->items[0], arena_printf(arena, "it has %s", others->items[0]),
            arena_printf(arena, "name the file %s%s, or build the module under the file's name",
                         strchr(others->items[0], '_') + 1, strchr(path_name(file.path), '.'))};
    struct near_miss miss = near_miss_unexported(arena, wanted, &alone, false);
    if (!miss.cause)
        miss = near_miss_find(arena, wanted, &alone);
    if (!string_equal(miss.cause, "hidden"))
        miss.fix = "define it with PyMODINIT_FUNC or PYBIND11_MODULE";
    return miss;
}

static void check_init_function(struct report *report, struct arena *arena, struct library file,
                                const char *module) {
    const char *name = arena_printf(arena, "PyInit_%s", string_replace(arena, module, "-", "_"));
    if (symbol_find(file.object, name, NULL))
        return;
    struct strings others = python_init_functions(arena, file.object);
    for (size_t i = 0; i < others.count; i++)
        if (!is_ascii(module) && string_starts(others.items[i], "PyInitU_"))
            return;
    struct entry wanted = entry_of_symbol(name, NULL);
    struct near_miss miss = explain_init(arena, file, &wanted, &others);
    report_module(report, file,
                  (struct finding){.cause = miss.cause,
                                   .subject = name,
                                   .message = arena_printf(
                                       arena, "`import %s` calls %s, which is not exported; %s",
                                       module, name, miss.reason),
                                   .hint = miss.fix});
}

void check_module(struct report *report, const struct closure *closure, bool must_be_module) {
    struct arena *arena = closure->search.arena;
    struct library file = closure->target->library;
    const char *module = python_module_name(arena, file.path);
    int tagged = python_tagged_minor(file.path);
    if (!module ||
        !(must_be_module || tagged || string_ends(file.path, ".abi3.so") || python_is_module(file)))
        return;
    check_init_function(report, arena, file, module);
    const struct interpreter *python = closure->system->python;
    if (tagged && python && python->minor && python->minor != tagged)
        report_module(
            report, file,
            (struct finding){.cause = "python-version",
                             .subject = path_name(file.path),
                             .message = arena_printf(arena,
                                                     "it is named for Python 3.%d, which %s (3.%d) "
                                                     "does not import",
                                                     tagged, python->path, python->minor),
                             .hint =
                                 "build it for this interpreter, or use the one it was built for"});
}
