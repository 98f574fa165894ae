#include "doctor/python.h"

#include "common/lines.h"
#include "common/path.h"
#include "doctor/driver.h"
#include "doctor/embedded.h"
#include "doctor/rules.h"
#include "doctor/run.h"

// The scripts answer in `owner_name<tab>value` records.
static const char *fact(struct arena *arena, const struct records *report, const char *owner,
                        const char *name) {
    return lines_value(report, arena_printf(arena, "%s_%s", owner, name));
}

static const char *default_program(struct arena *arena) {
    struct strings folders = strings_words(arena, rule_environment("PATH"), ":");
    struct strings names = rule_values(arena, "pythons");
    for (size_t i = 0; i < folders.count; i++) {
        for (size_t j = 0; j < names.count; j++) {
            const char *program = path_join(arena, folders.items[i], names.items[j]);
            if (path_of_program(arena, program))
                return program;
        }
    }
    return NULL;
}

static struct child_result run_script(struct arena *arena, const char *program, const char *script,
                                      const struct strings *arguments, double seconds) {
    return doctor_run(arena, (const char *[]){program, "-B", "-c", script, NULL}, arguments,
                      seconds);
}

static void add_setting(struct arena *arena, struct strings *list, const char *name,
                        const char *value) {
    if (value)
        strings_add(arena, list, arena_printf(arena, "%s=%s", name, value));
}

static struct strings inspection_arguments(struct arena *arena, const char *ixformer,
                                           const struct sdk *sdk) {
    struct strings arguments = {0}, folders = rule_values(arena, "python_folders");
    for (size_t i = 0; i < folders.count && sdk->root; i++)
        add_setting(arena, &arguments, "sdk", path_join(arena, sdk->root, folders.items[i]));
    struct named_folder named =
        rule_named_folder(arena, "ixformer_variables", "--ixformer", ixformer);
    add_setting(arena, &arguments, "ixformer", named.path);
    add_setting(arena, &arguments, "named_by", named.source);
    return arguments;
}

static struct package read_package(struct arena *arena, const struct records *report,
                                   const char *name) {
    return (struct package){
        .root = fact(arena, report, name, "root"),
        .version = fact(arena, report, name, "version"),
        .full_version = fact(arena, report, name, "full_version"),
        .corex_version = fact(arena, report, name, "corex"),
        .needs_path = fact(arena, report, name, "needs_path"),
        .problem = fact(arena, report, name, "problem"),
    };
}

static void read_inspection(struct arena *arena, struct python *python,
                            const struct records *report) {
    python->executable = fact(arena, report, "python", "executable");
    python->version = fact(arena, report, "python", "version");
    python->include_dir = fact(arena, report, "python", "include_dir");
    python->library = fact(arena, report, "python", "library");
    python->torch = read_package(arena, report, "torch");
    python->torch_abi = fact(arena, report, "torch", "cxx11_abi");
    python->torch_standard = fact(arena, report, "torch", "cxx_standard");
    python->torch_optional = fact(arena, report, "torch", "optional");
    python->bindings_problem = fact(arena, report, "torch", "bindings_problem");
    python->torch_has_cuda = fact(arena, report, "torch_library", "c10_cuda") != NULL;
    static const char *const linked[] = {"c10", "torch_cpu", "torch_python"};
    for (size_t i = 0; i < COUNT_OF(linked); i++) {
        const char *library = fact(arena, report, "torch_library", linked[i]);
        if (library)
            strings_add(arena, &python->torch.libraries, library);
    }
    python->ixformer = read_package(arena, report, "ixformer");
    python->ixformer.libraries = lines_values(arena, report, "ixformer_library");
}

static struct python no_python(const char *problem) {
    return (struct python){
        .problem = problem, .torch.problem = problem, .ixformer.problem = problem};
}

struct python python_inspect(struct arena *arena, const struct doctor_request *request,
                             const struct sdk *sdk) {
    const char *named = request->python;
    struct python python = {.program =
                                named ? path_of_program(arena, named) : default_program(arena)};
    if (!python.program)
        return no_python(
            "No Python is on PATH. Set Python3_EXECUTABLE to the interpreter that has torch.");

    struct strings arguments = inspection_arguments(arena, request->ixformer, sdk);
    struct child_result result =
        run_script(arena, python.program, doctor_inspect_python, &arguments, request->seconds);
    struct records report = lines_parse(arena, text_string(&result.output));
    read_inspection(arena, &python, &report);
    if (child_succeeded(&result) && python.version)
        return python;
    return no_python(arena_printf(arena,
                                  "%s did not run as Python 3.6 or newer (it %s: %s). Set "
                                  "Python3_EXECUTABLE to one that does.",
                                  python.program, child_describe(arena, &result),
                                  child_last_line(arena, &result.errors)));
}

static const char *import_advice(struct arena *arena, const char *error, const char *sysroot,
                                 const struct sdk *sdk) {
    const char *library = doctor_capture(arena, "([^ /]+): cannot open shared object", error);
    const char *user = doctor_capture(arena, "(/[^:]+): undefined symbol", error);
    if (user)
        return arena_printf(arena, "`bridgecheck verify '%s'` tells why", user);
    if (!library)
        return "reinstall the package, or choose another Python with --python";
    struct strings folders = rule_paths(arena, "other_library_folders", sysroot);
    if (sdk->library_dir)
        strings_add(arena, &folders, sdk->library_dir);
    for (size_t i = 0; i < folders.count; i++) {
        if (rule_is_file(path_join(arena, folders.items[i], library)))
            return arena_printf(arena, "add %s to LD_LIBRARY_PATH", folders.items[i]);
    }
    const char *from_driver = driver_advice(arena, library);
    if (from_driver)
        return from_driver;
    return arena_printf(arena, "install %s, and add its folder to LD_LIBRARY_PATH", library);
}

// An import that was begun and never ended is what took the child down.
static const char *import_failure(struct arena *arena, const struct child_result *result,
                                  const struct records *reply, const char *name) {
    const char *error = fact(arena, reply, name, "error");
    if (error || fact(arena, reply, name, "imported") || !fact(arena, reply, name, "begun"))
        return error;
    const char *last = child_last_line(arena, &result->errors);
    return arena_printf(arena, "Python %s%s%s", child_describe(arena, result), *last ? ": " : "",
                        last);
}

void python_try_imports(struct arena *arena, struct python *python,
                        const struct doctor_request *request, const struct sdk *sdk) {
    if (!python->torch.root && !python->ixformer.root)
        return;
    struct strings arguments = {0};
    add_setting(arena, &arguments, "torch", python->torch.root);
    add_setting(arena, &arguments, "ixformer", python->ixformer.root);
    for (size_t i = 0; i < request->patterns.count; i++)
        add_setting(arena, &arguments, "pattern", request->patterns.items[i]);
    struct child_result result =
        run_script(arena, python->program, doctor_try_imports, &arguments, request->seconds);
    struct records reply = lines_parse(arena, text_string(&result.reply));

    struct package *packages[] = {&python->torch, &python->ixformer};
    static const char *const names[] = {"torch", "ixformer"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *error = import_failure(arena, &result, &reply, names[i]);
        packages[i]->imports = fact(arena, &reply, names[i], "imported") != NULL;
        packages[i]->import_error = error;
        if (error)
            packages[i]->import_advice = import_advice(arena, error, request->sysroot, sdk);
    }
    python->functions =
        lines_values(arena, &reply, python->ixformer.imports ? "function" : "definition");
    python->torch_ops = lines_values(arena, &reply, "torch_op");
}
