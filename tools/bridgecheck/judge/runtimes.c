// Runtimes that must be alone in a process, or first in it.
#include "judge/checks.h"

#include "common/path.h"
#include "names/lore.h"
#include "read/symbol.h"

static bool is_openmp_runtime(const struct object *object) {
    return symbol_find(object, "omp_get_max_threads", NULL) &&
           (symbol_find(object, "GOMP_barrier", NULL) ||
            symbol_find(object, "__kmpc_barrier", NULL));
}

static void check_openmp(struct report *report, const struct closure *closure) {
    const struct loaded *first = NULL;
    for (size_t i = 0; i < closure->objects.count; i++) {
        const struct loaded *loaded = closure->objects.items[i];
        if (!is_openmp_runtime(loaded->library.object))
            continue;
        if (!first)
            first = loaded;
        else if (loaded->stage->kind == STAGE_TARGET)
            report_add(report, &(struct finding){
                                   .severity = SEVERITY_WARNING,
                                   .code = "duplicate-runtime",
                                   .cause = "openmp",
                                   .file = (loaded->loader ? loaded->loader : loaded)->library.path,
                                   .subject = path_name(loaded->library.path),
                                   .message = arena_printf(
                                       closure->search.arena,
                                       "%s is a second OpenMP runtime beside %s; two may abort, or "
                                       "start a thread for each core twice",
                                       loaded->library.path, first->library.path),
                                   .hint = "link it with the runtime that is loaded first",
                                   .library = first->library.path,
                               });
    }
}

// The facets' identities are unique in a process, so a later libstdc++ takes them from this copy
// while it keeps its own locale. Streams then fail or crash.
static void check_static_libstdcxx(struct report *report, const struct loaded *loaded) {
    const struct object *object = loaded->library.object;
    const char *name = path_name(loaded->library.path);
    if (object->is_program || string_starts(object->soname ? object->soname : name, "libstdc++") ||
        !symbol_find(object, "_ZNSt6locale7classicEv", NULL))
        return;
    report_add(
        report,
        &(struct finding){
            .severity = SEVERITY_WARNING,
            .code = "duplicate-runtime",
            .cause = "libstdc++",
            .file = loaded->library.path,
            .subject = name,
            .message = arena_printf(report->arena,
                                    "%s exports a static libstdc++, which breaks the streams "
                                    "of code that uses the shared one",
                                    name),
            .hint = "link it with -Wl,--exclude-libs,ALL, or without -static-libstdc++",
        });
}

// AddressSanitizer makes this test itself, as it starts.
static void check_sanitizer(struct report *report, const struct closure *closure,
                            const struct loaded *loaded) {
    const char *name = path_name(loaded->library.path);
    if (!strstr(name, "san") || !lore_library_has(name, LORE_FIRST_TO_LOAD))
        return;
    const char *options = system_variable(closure->system, "ASAN_OPTIONS");
    bool waived = options && (strstr(options, "verify_asan_link_order=0") ||
                              strstr(options, "verify_asan_link_order=false"));
    bool at_start = loaded->stage == closure->stages.items[0];
    if (waived || (at_start && loaded->index == (closure->program ? 1U : 0U)))
        return;
    report_add(report,
               &(struct finding){
                   .code = "load-failed",
                   .cause = "sanitizer",
                   .file = (loaded->loader ? loaded->loader : closure->target)->library.path,
                   .subject = name,
                   .message = arena_printf(
                       closure->search.arena,
                       "%s ends the process unless it is the first library in it", name),
                   .hint = arena_printf(closure->search.arena,
                                        "run with LD_PRELOAD=%s, link the program with "
                                        "-fsanitize=address, or build without it",
                                        loaded->library.path),
                   .library = loaded->library.path,
               });
}

void check_runtimes(struct report *report, const struct closure *closure) {
    check_openmp(report, closure);
    for (size_t i = 0; i < closure->objects.count; i++) {
        const struct loaded *loaded = closure->objects.items[i];
        check_sanitizer(report, closure, loaded);
        if (loaded->stage->kind == STAGE_TARGET)
            check_static_libstdcxx(report, loaded);
    }
}
