// Marks in an object's headers that make dlopen refuse it, or weaken the process.
#include "judge/checks.h"

#include "common/path.h"

// From this glibc on, dlopen no longer makes the stack executable.
enum {
    FIRST_TO_REFUSE_EXECUTABLE_STACK = 41
};

static void report_alien_relocations(struct report *report, struct library file) {
    const char *name = path_name(file.path);
    report_add(report,
               &(struct finding){
                   .code = "load-failed",
                   .cause = "relocations",
                   .file = file.path,
                   .subject = name,
                   .message = arena_printf(
                       report->arena,
                       "%s has relocations in %s, which glibc does not apply on this machine", name,
                       file.object->alien_relocations),
                   .hint = "link it without -z rel and --pack-dyn-relocs, or use a build for glibc",
               });
}

void check_flags(struct report *report, const struct closure *closure) {
    struct arena *arena = closure->search.arena;
    for (size_t i = 0; i < closure->objects.count; i++) {
        const struct loaded *loaded = closure->objects.items[i];
        const struct object *object = loaded->library.object;
        const char *name = path_name(loaded->library.path);
        bool opened = loaded->stage->kind != STAGE_HOST && closure->target != closure->program;
        struct finding finding = {.file = loaded->library.path, .subject = name};
        if (object->alien_relocations)
            report_alien_relocations(report, loaded->library);
        if (opened && (object->flags_1 & DF_1_NOOPEN)) {
            finding.code = "load-failed";
            finding.cause = "nodlopen";
            finding.message =
                arena_printf(arena, "%s is marked as not to be opened by dlopen", name);
            finding.hint = "link it without -z nodlopen, or link the program to it";
            report_add(report, &finding);
        }
        bool refused =
            opened && closure->search.platform->glibc_minor >= FIRST_TO_REFUSE_EXECUTABLE_STACK;
        if (object->executable_stack && (refused || closure_serves_target(closure, loaded))) {
            finding.severity = refused ? SEVERITY_ERROR : SEVERITY_WARNING;
            finding.code = "executable-stack";
            finding.cause = refused ? "refused" : "requested";
            finding.message = arena_printf(arena,
                                           "%s asks for an executable stack, which dlopen "
                                           "refuses from glibc 2.41 on",
                                           name);
            finding.hint = "link it with -Wl,-z,noexecstack";
            report_add(report, &finding);
        }
    }
}
