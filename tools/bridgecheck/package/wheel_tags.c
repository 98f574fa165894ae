#include "package/wheel_tags.h"

#include "common/path.h"

#include <stdlib.h>

// Each field may hold several tags, parted by dots.
static bool fits_python(struct arena *arena, const char *versions, const char *abis,
                        const struct interpreter *python) {
    struct strings tags = strings_words(arena, versions, ".");
    for (size_t i = 0; i < tags.count; i++) {
        if (string_starts(tags.items[i], "py3"))
            return true;
        long minor = string_starts(tags.items[i], "cp3")
                         ? strtol(tags.items[i] + strlen("cp3"), NULL, 10)
                         : 0;
        if (minor && (strstr(abis, "abi3") ? minor <= python->minor : minor == python->minor))
            return true;
    }
    return !python->minor;
}

static bool fits_machine(const char *platforms, struct machine machine) {
    const char *name = machine.number == EM_X86_64    ? "_x86_64"
                       : machine.number == EM_AARCH64 ? "_aarch64"
                                                      : "";
    return string_starts(platforms, "any") ||
           (strstr(platforms, "linux") && strstr(platforms, name));
}

void wheel_tags_check(struct report *report, const char *wheel, const struct interpreter *python) {
    struct arena *arena = report->arena;
    struct strings fields = strings_split(arena, path_name(wheel), "-");
    if (fields.count < 5 || !python || !python->program.object)
        return;
    const char *const *tags = fields.items + fields.count - 3;
    bool same_machine = fits_machine(tags[2], python->program.object->machine);
    if (same_machine && fits_python(arena, tags[0], tags[1], python))
        return;
    report_add(
        report,
        &(struct finding){.code = "module-init",
                          .cause = same_machine ? "python-version" : "wrong-arch",
                          .file = wheel,
                          .subject = tags[0],
                          .message = arena_printf(
                              arena, "pip would refuse its tags for %s, which is Python 3.%d on %s",
                              python->path, python->minor,
                              machine_describe(arena, python->program.object->machine)),
                          .hint = "pass the interpreter that it was built for, or leave it out"});
}
