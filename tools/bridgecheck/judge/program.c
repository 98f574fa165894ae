// What only a program can get wrong: its loader, and standing where a library is expected.
#include "judge/checks.h"

#include "common/path.h"
#include "read/scan.h"

static void check_interpreter(struct report *report, const struct closure *closure) {
    struct library file = closure->target->library;
    const char *wanted = file.object->interpreter;
    if (!wanted || system_provides(closure->system, path_name(wanted)))
        return;
    struct store *store = closure->search.store;
    const struct object *found =
        store_open(store, *wanted == '/' ? store_rooted(store, wanted) : wanted);
    if (found && !found->defect.cause && machine_equal(found->machine, file.object->machine))
        return;
    report_add(report,
               &(struct finding){
                   .code = "missing-library",
                   .cause = found && !found->defect.cause ? "wrong-arch" : "absent",
                   .file = file.path,
                   .subject = wanted,
                   .message = arena_printf(report->arena, "%s is started by the loader %s, %s",
                                           path_name(file.path), wanted,
                                           found ? "which cannot run it" : "which is not there"),
                   .hint = "install that loader, link with this system's toolchain, or pass "
                           "--sysroot if the program is for another system",
               });
}

void check_program(struct report *report, const struct closure *closure) {
    struct library file = closure->target->library;
    if (!file.object->is_program)
        return;
    check_interpreter(report, closure);
    const char *name = path_name(file.path);
    if (scan_name_is_library(name))
        report_add(report, &(struct finding){
                               .code = "bad-file",
                               .cause = "not-elf",
                               .file = file.path,
                               .subject = name,
                               .message = arena_printf(
                                   report->arena, "%s is a program, not a shared library", name),
                               .hint = "link it with -shared, or name it as a program",
                           });
}
