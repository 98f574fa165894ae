// Whether Python can import the file under the name that it has.
#include "judge/checks.h"

#include "common/path.h"
#include "names/lore.h"
#include "read/symbol.h"
#include "resolve/extension.h"
#include "resolve/python.h"

enum {
    FIRST_WITH_EXPORT_HOOK = 15 // of Python 3.x
};

static const char rebuild_for_python[] =
    "build it for this interpreter, or use the one it was built for";

static bool is_ascii(const char *name) {
    while (*name && !(*name & 0x80))
        name++;
    return !*name;
}

static void report_module(struct report *report, const struct closure *closure,
                          struct finding finding) {
    finding.code = "module-init";
    finding.file = closure->target->library.path;
    finding.subject = finding.subject ? finding.subject : path_name(finding.file);
    report_add(report, &finding);
}

static const char *suffix_of(const char *path) {
    return path_name(path) + strcspn(path_name(path), ".");
}

static struct near_miss explain_init(struct arena *arena, struct library file,
                                     const struct entry *wanted, const struct strings *others) {
    struct libraries alone = {&file, 1, 1};
    if (others->count)
        return (struct near_miss){
            "name", NULL, others->items[0], arena_printf(arena, "it has %s", others->items[0]),
            arena_printf(arena, "name the file %s%s, or build the module under the file's name",
                         strchr(others->items[0], '_') + 1, suffix_of(file.path))};
    struct near_miss miss = near_miss_unexported(arena, wanted, &alone, false);
    if (!miss.cause)
        miss = near_miss_find(arena, wanted, &alone);
    if (!string_equal(miss.cause, "hidden"))
        miss.fix = "define it with PyMODINIT_FUNC or PYBIND11_MODULE, and list it in the version "
                   "script if there is one";
    return miss;
}

static void check_init_function(struct report *report, const struct closure *closure) {
    struct arena *arena = closure->search.arena;
    const struct interpreter *python = closure->system->python;
    struct library file = closure->target->library;
    const char *module = extension_name(arena, file.path);
    bool has_hook = extension_has_init(closure, "PyModExport_");
    bool calls_hook = !python || !python->minor || python->minor >= FIRST_WITH_EXPORT_HOOK;
    if (extension_has_init(closure, "PyInit_") || (has_hook && calls_hook))
        return;
    struct strings others = extension_init_functions(arena, file.object);
    for (size_t i = 0; i < others.count; i++)
        if (!is_ascii(module) && strstr(others.items[i], "U_"))
            return;
    const char *name = arena_printf(arena, "PyInit_%s", string_replace(arena, module, "-", "_"));
    struct entry wanted = entry_of_symbol(name, NULL);
    struct near_miss miss = explain_init(arena, file, &wanted, &others);
    if (has_hook)
        miss = (struct near_miss){"python-version", NULL, NULL,
                                  "it has PyModExport_ instead, which Python calls from 3.15 on",
                                  rebuild_for_python};
    report_module(report, closure,
                  (struct finding){.cause = miss.cause,
                                   .subject = name,
                                   .message = arena_printf(
                                       arena, "`import %s` calls %s, which is not exported; %s",
                                       module, name, miss.reason),
                                   .hint = miss.fix});
}

// Py_DECREF is inline: with the GIL it calls _Py_Dealloc, and without it other functions.
static bool is_built_with_the_gil(struct library file) {
    if (python_tagged_minor(file.path) || strstr(path_name(file.path), ".abi3"))
        return !python_tagged_free_threaded(file.path);
    return symbol_find_import(file.object, "_Py_Dealloc") &&
           !symbol_find_import(file.object, "_Py_MergeZeroLocalRefcount");
}

// Why the interpreter cannot run the module, under any name. The cause is NULL if it can.
static struct finding compare_with_interpreter(const struct closure *closure,
                                               const struct interpreter *python) {
    struct arena *arena = closure->search.arena;
    struct library file = closure->target->library;
    struct finding finding = {.hint = rebuild_for_python};
    int tagged = python_tagged_minor(file.path);
    const struct store *store = closure->search.store;
    struct machine machine = python->program.object->machine;
    if (!machine_equal(machine, file.object->machine) && (!store->sysroot || store->snapshot)) {
        finding.cause = "wrong-arch";
        finding.message = arena_printf(arena, "it is built for %s, and %s for %s",
                                       machine_describe(arena, file.object->machine), python->path,
                                       machine_describe(arena, machine));
    } else if (tagged && python->minor && python->minor != tagged) {
        finding.cause = "python-version";
        finding.message =
            arena_printf(arena, "it is named for Python 3.%d, which %s (3.%d) does not import",
                         tagged, python->path, python->minor);
    } else if (python->free_threaded && is_built_with_the_gil(file)) {
        finding.cause = "free-threaded";
        finding.message = arena_printf(
            arena, "it is built for a Python with the GIL, and %s is free-threaded (cpython-3%dt)",
            python->path, python->minor);
    } else if (!python->free_threaded && tagged && python_tagged_free_threaded(file.path)) {
        finding.cause = "free-threaded";
        finding.message = arena_printf(
            arena, "it is built for a free-threaded Python, and %s has the GIL", python->path);
    }
    return finding;
}

void report_shadowed_module(struct report *report, const struct closure *closure,
                            const char *winner) {
    struct arena *arena = closure->search.arena;
    const char *module = extension_name(arena, closure->target->library.path);
    report_module(report, closure,
                  (struct finding){
                      .severity = SEVERITY_WARNING,
                      .cause = "shadowed",
                      .message = arena_printf(
                          arena, "`import %s` never reaches it: Python takes %s", module,
                          strchr(winner, '/') ? path_normal(arena, winner)
                                              : arena_printf(arena, "its %s module", winner)),
                      .hint = "remove the one that is left over, or give the module another name"});
}

// Without an interpreter, the file's own suffix is taken to be one that is imported.
static void check_finder(struct report *report, const struct closure *closure,
                         const struct interpreter *python) {
    struct arena *arena = closure->search.arena;
    struct library file = closure->target->library;
    const char *suffix = suffix_of(file.path);
    struct strings suffixes =
        python && python->suffixes.count ? python->suffixes : (struct strings){&suffix, 1, 1};
    const char *choice = extension_finder_choice(&closure->search, file.path, &suffixes);
    if (choice && store_open(closure->search.store, choice) == file.object)
        return;
    if (!strings_contain(&suffixes, suffix))
        report_module(
            report, closure,
            (struct finding){
                .cause = "suffix",
                .message = arena_printf(arena, "Python imports no file that ends in '%s', only: %s",
                                        suffix, strings_join(arena, &suffixes, " ")),
                .hint = arena_printf(arena, "if it is built for this interpreter, name it %s%s",
                                     extension_name(arena, file.path), suffixes.items[0])});
    else if (choice)
        report_shadowed_module(report, closure, choice);
}

static void check_stable_abi(struct report *report, const struct closure *closure) {
    struct arena *arena = closure->search.arena;
    const struct object *object = closure->target->library.object;
    struct strings names = {0};
    for (uint32_t s = 1; s < object->symbol_count; s++) {
        const char *name = symbol_name(object, s);
        if (symbol_is_import(object, s) && python_is_interpreter_symbol(name) &&
            (*name == '_' || string_starts(name, "PyUnstable_")) &&
            ELF64_ST_BIND(object->symbols[s].st_info) != STB_WEAK &&
            !lore_symbol_has(name, LORE_STABLE_ABI))
            strings_add(arena, &names, name);
    }
    if (names.count)
        report_module(
            report, closure,
            (struct finding){
                .severity = SEVERITY_WARNING,
                .cause = "stable-abi",
                .message = arena_printf(arena,
                                        "it is named abi3, but uses %s, which is not in the stable "
                                        "ABI and which another Python may lack",
                                        names.items[0]),
                .hint = "compile it with -DPy_LIMITED_API, or give it one interpreter's suffix",
                .evidence = names});
}

bool is_operator_library(const struct closure *closure) {
    static const char *const registrars[] = {"_ZN5torch7Library", "_ZN3c1017RegisterOperators",
                                             "aoti_torch_library_"};
    const struct scope *below = &closure_target_stage(closure)->own;
    if (!closure_needs_torch(closure) || extension_is_target(closure))
        return false;
    for (size_t i = 0; i < below->count; i++) {
        struct library library = below->items[i]->library;
        for (size_t r = 0; !torch_ships(library.path) && r < COUNT_OF(registrars); r++)
            if (symbol_find_import(library.object, registrars[r]))
                return true;
    }
    return false;
}

void check_module(struct report *report, const struct closure *closure, bool imported) {
    if (imported ? is_operator_library(closure) : !extension_is_target(closure))
        return;
    check_init_function(report, closure);
    const struct interpreter *python = closure->system->python;
    struct finding mismatch = {0};
    if (python && python->program.object)
        mismatch = compare_with_interpreter(closure, python);
    if (mismatch.cause)
        report_module(report, closure, mismatch);
    else
        check_finder(report, closure, closure->program ? python : NULL);
    if (strstr(path_name(closure->target->library.path), ".abi3"))
        check_stable_abi(report, closure);
}
