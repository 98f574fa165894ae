// CoreX device code for another architecture compiles and loads, and fails at launch.
#include "judge/checks.h"

#include "read/section.h"
#include "read/symbol.h"

static bool registers_device_code(const struct object *object) {
    for (uint32_t s = 1; s < object->symbol_count; s++)
        if (symbol_is_import(object, s) && strstr(symbol_name(object, s), "RegisterFatBinary"))
            return true;
    return false;
}

struct strings check_device(struct report *report, struct library file,
                            const struct strings *wanted) {
    struct arena *arena = report->arena;
    struct strings found = section_device_architectures(arena, file.object);
    if (!found.count && !(wanted->count && registers_device_code(file.object)))
        return found;
    for (size_t i = 0; i < wanted->count; i++) {
        if (strings_contain(&found, wanted->items[i]))
            continue;
        const char *has = found.count ? strings_join(arena, &found, ", ") : "no CoreX architecture";
        report_add(
            report,
            &(struct finding){
                .severity = SEVERITY_WARNING,
                .code = "device-arch",
                .cause = found.count ? "other" : "unknown",
                .file = file.path,
                .subject = wanted->items[i],
                .message = arena_printf(arena, "its device code is for %s, not for %s", has,
                                        wanted->items[i]),
                .hint = arena_printf(arena, "compile it with --cuda-gpu-arch=%s", wanted->items[i]),
            });
    }
    return found;
}
