// What only a program can get wrong: its loader, its copies of variables, a library's name, and
// a plug-in for another machine.
#include "judge/checks.h"

#include "common/path.h"
#include "names/demangle.h"
#include "names/lore.h"
#include "read/scan.h"
#include "read/symbol.h"

enum {
    FIRST_TO_REFUSE_COPIES = 35 // of glibc 2.x
};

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
                   .cause = found && !found->defect.cause               ? "wrong-arch"
                            : lore_library_has(wanted, LORE_OTHER_LIBC) ? "other-libc"
                                                                        : "absent",
                   .file = file.path,
                   .subject = wanted,
                   .message = arena_printf(report->arena, "%s is started by the loader %s, %s",
                                           path_name(file.path), wanted,
                                           found ? "which cannot run it" : "which is not there"),
                   .hint = "install that loader, link with this system's toolchain, or pass "
                           "--sysroot if the program is for another system",
               });
}

// The cause is NULL if the program's copy of the variable, or address of the function, is sound.
static struct finding judge_pinned(const struct closure *closure, const struct reference *pinned) {
    struct arena *arena = closure->search.arena;
    const struct object *program = pinned->by->library.object,
                        *library = pinned->definer->library.object;
    const Elf64_Sym *own = &program->symbols[pinned->symbol];
    const Elf64_Sym *theirs = &library->symbols[pinned->definition];
    const char *name = path_name(pinned->definer->library.path);
    bool copied = own->st_shndx != SHN_UNDEF;
    int minor = closure->search.platform->glibc_minor;
    bool refused = library->forbids_copies && (!minor || minor >= FIRST_TO_REFUSE_COPIES);
    if (ELF64_ST_VISIBILITY(theirs->st_other) == STV_PROTECTED && (copied || refused))
        return (struct finding){
            .severity = refused ? SEVERITY_ERROR : SEVERITY_WARNING,
            .cause = "protected",
            .message =
                arena_printf(arena, "is protected in %s, %s", name,
                             refused ? "which forbids a program to copy it or fix its address"
                                     : "which goes on using its own instead of the program's copy"),
            .hint = "compile the program with -fPIC, or with -mno-direct-extern-access"};
    if (copied && theirs->st_size > own->st_size)
        return (struct finding){
            .severity = SEVERITY_WARNING,
            .cause = "size",
            .message = arena_printf(
                arena, "has grown to %llu bytes in %s, and the program's copy holds %llu",
                (unsigned long long)theirs->st_size, name, (unsigned long long)own->st_size),
            .hint = "link the program again, against this release of the library"};
    return (struct finding){0};
}

static void check_pinned(struct report *report, const struct closure *closure,
                         const struct reference *pinned) {
    struct arena *arena = closure->search.arena;
    struct finding finding = judge_pinned(closure, pinned);
    if (!finding.cause)
        return;
    finding.code = "copy-relocation";
    finding.file = pinned->by->library.path;
    finding.subject = symbol_name(pinned->by->library.object, pinned->symbol);
    finding.message =
        arena_printf(arena, "%s %s", demangle(arena, finding.subject), finding.message);
    finding.library = pinned->definer->library.path;
    report_add(report, &finding);
}

static void check_host(struct report *report, const struct closure *closure) {
    struct arena *arena = closure->search.arena;
    struct library file = closure->target->library, host = closure->system->host;
    if (host.object && !closure->program)
        report_add(
            report,
            &(struct finding){
                .code = "load-failed",
                .cause = "wrong-arch",
                .file = file.path,
                .subject = path_name(host.path),
                .message = arena_printf(arena, "it is built for %s, and %s for %s",
                                        machine_describe(arena, file.object->machine), host.path,
                                        machine_describe(arena, host.object->machine)),
                .hint = "build it for that program's machine, or leave it out with --exclude",
            });
}

void check_program(struct report *report, const struct closure *closure,
                   const struct references *pinned) {
    struct library file = closure->target->library;
    if (!file.object->is_program) {
        check_host(report, closure);
        return;
    }
    check_interpreter(report, closure);
    for (size_t i = 0; i < pinned->count; i++)
        check_pinned(report, closure, &pinned->items[i]);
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
