// Device code for another architecture compiles and loads, and fails at launch.
#include "judge/checks.h"

#include "read/fatbin.h"
#include "read/symbol.h"

#include <stdlib.h>

// One of NVIDIA's architectures: sm_90a is {90, 'a'}. The number is 0 for any other name.
struct capability {
    long number;
    char suffix;
    bool ptx;
};

// Takes sm_86, compute_86, and the 86 and 8.6 of CMake and torch.
static struct capability capability_of(const char *name) {
    bool ptx = string_starts(name, "compute_");
    const char *digits = ptx || string_starts(name, "sm_") ? strchr(name, '_') + 1 : name;
    char *end = NULL;
    long number = strtol(digits, &end, 10);
    if (number <= 0 || number > 9999)
        return (struct capability){0};
    if (*end == '.' && end[1] >= '0' && end[1] <= '9') {
        number = 10 * number + end[1] - '0';
        end += 2;
    }
    return (struct capability){number, *end, ptx};
}

// NVIDIA's machine code runs on later cards of its major version, and plain PTX on all later ones.
static bool runs_on(const char *code_name, const char *card_name) {
    struct capability code = capability_of(code_name), card = capability_of(card_name);
    if (!code.number || !card.number)
        return string_equal(code_name, card_name);
    if (code.suffix == 'a')
        return code.number == card.number;
    return code.number <= card.number &&
           ((code.ptx && !code.suffix) || code.number / 10 == card.number / 10);
}

static bool registers_device_code(const struct object *object) {
    for (uint32_t s = 1; s < object->symbol_count; s++)
        if (symbol_is_import(object, s) && strstr(symbol_name(object, s), "RegisterFatBinary"))
            return true;
    return false;
}

static void check_parts(struct report *report, struct library file, const struct device_code *code,
                        const char *wanted) {
    for (size_t i = 0; i < code->parts.count; i++) {
        const struct strings *found = &code->parts.items[i];
        if (!found->count || strings_contain(found, wanted))
            continue;
        report_add(report, &(struct finding){
                               .code = "device-arch",
                               .cause = "other",
                               .file = file.path,
                               .subject = wanted,
                               .message = arena_printf(
                                   report->arena, "part of its device code is for %s, not for %s",
                                   strings_join(report->arena, found, ", "), wanted),
                               .hint = arena_printf(
                                   report->arena,
                                   "compile each object and archive in it with --cuda-gpu-arch=%s",
                                   wanted)});
    }
}

static void check_architecture(struct report *report, struct library file,
                               const struct device_code *code, const char *wanted) {
    struct arena *arena = report->arena;
    const struct strings *found = &code->architectures;
    long nvidia = capability_of(wanted).number;
    bool same_vendor = false;
    for (size_t i = 0; i < found->count; i++) {
        if (runs_on(found->items[i], wanted)) {
            check_parts(report, file, code, wanted);
            return;
        }
        same_vendor |= !capability_of(found->items[i]).number == !nvidia;
    }
    const char *has = found->count ? strings_join(arena, found, ", ") : "no known architecture";
    report_add(
        report,
        &(struct finding){
            .code = "device-arch",
            .cause = same_vendor ? "other" : "unknown",
            .file = file.path,
            .subject = wanted,
            .message = arena_printf(arena, "its device code is for %s, not for %s", has, wanted),
            .hint = nvidia ? arena_printf(arena, "compile it with nvcc -arch=sm_%ld", nvidia)
                           : arena_printf(arena, "compile it with %s--cuda-gpu-arch=%s",
                                          same_vendor ? "" : "CoreX's clang and ", wanted),
        });
}

void check_device(struct report *report, struct library file, const struct strings *wanted,
                  struct file_result *result) {
    struct device_code code = fatbin_read(report->arena, file.object);
    result->architectures = code.architectures;
    result->has_device_code = code.present || (wanted->count && registers_device_code(file.object));
    for (size_t i = 0; result->has_device_code && i < wanted->count; i++)
        check_architecture(report, file, &code, wanted->items[i]);
}

void check_any_device_code(struct report *report, const struct strings *wanted) {
    for (size_t i = 0; i < report->files.count; i++)
        if (report->files.items[i].has_device_code)
            return;
    if (wanted->count && report->files.count)
        report_add(
            report,
            &(struct finding){
                .severity = SEVERITY_WARNING,
                .code = "device-arch",
                .cause = "none",
                .subject = strings_join(report->arena, wanted, ","),
                .message = "no file has any device code, so --arch checked nothing",
                .hint = "see that the kernels were compiled and linked in, or leave out --arch"});
}
