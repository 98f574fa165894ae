#include "doctor/compilers.h"

#include "common/path.h"
#include "doctor/rules.h"
#include "doctor/run.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char small_kernel[] = "#include <cuda_fp16.h>\n#include <cuda_runtime.h>\n"
                                   "__global__ void fill(float *out) { out[threadIdx.x] = 1; }\n";

static const char *cxx_program(struct arena *arena) {
    struct strings chosen = strings_words(arena, rule_environment("CXX"), " ");
    if (chosen.count > 0)
        return path_of_program(arena, chosen.items[0]);
    static const char *const names[] = {"c++", "g++", "clang++"};
    const char *program = NULL;
    for (size_t i = 0; i < COUNT_OF(names) && !program; i++)
        program = path_of_program(arena, names[i]);
    return program;
}

static const char *version_line(struct arena *arena, const char *compiler, double seconds) {
    struct child_result result =
        doctor_run(arena, (const char *[]){compiler, "--version", NULL}, NULL, seconds);
    return doctor_capture(arena, "^(.*version.*)$", text_string(&result.output));
}

static bool write_kernel(const char *path) {
    FILE *file = fopen(path, "w");
    if (!file)
        return false;
    bool written = fputs(small_kernel, file) >= 0;
    return fclose(file) == 0 && written;
}

// NULL if it wrote an object. CoreX's own nvcc shows that a status of 0 proves nothing.
static const char *compile_failure(struct arena *arena, const char *const *command,
                                   const struct strings *flags, const char *object,
                                   double seconds) {
    struct child_result result = doctor_run(arena, command, flags, seconds);
    struct stat status;
    bool written = stat(object, &status) == 0 && status.st_size > 0;
    unlink(object);
    if (child_succeeded(&result))
        return written ? NULL : "it exited with status 0 and wrote nothing";
    const char *error = doctor_capture(arena, "^(.*error.*)$", text_string(&result.errors));
    return error ? error : arena_printf(arena, "it %s", child_describe(arena, &result));
}

static void try_languages(struct arena *arena, struct compilers *compilers, const struct sdk *sdk,
                          const struct strings *flags, const char *folder, double seconds) {
    // 4.x calls the language ivcore and can crash on cuda; 3.x knows only cuda.
    static const char *const languages[] = {"ivcore", "cuda"};
    const char *source = path_join(arena, folder, "kernel.cu");
    const char *object = path_join(arena, folder, "kernel.o");
    struct text failures = {.arena = arena};
    bool ready = write_kernel(source);
    if (!ready)
        text_printf(&failures, " Cannot write %s: %s.", source, strerror(errno));
    for (size_t i = 0; ready && i < COUNT_OF(languages) && !compilers->device_language; i++) {
        const char *command[] = {sdk->compiler, "-x", languages[i], source, "-o", object, NULL};
        const char *failure = compile_failure(arena, command, flags, object, seconds);
        if (failure)
            text_printf(&failures, " As %s: %s.", languages[i], failure);
        else
            compilers->device_language = languages[i];
    }
    unlink(source);
    if (!compilers->device_language)
        compilers->device_reason = arena_printf(
            arena, "%s cannot compile a kernel.%s Check IXBRIDGE_ARCH, and that g++ is installed.",
            sdk->compiler, text_string(&failures));
}

static void try_kernel(struct arena *arena, struct compilers *compilers, const struct sdk *sdk,
                       const struct strings *architectures, double seconds) {
    struct strings flags = strings_words(arena, "-c -std=c++17 --no-cuda-version-check", " ");
    strings_add(arena, &flags, arena_printf(arena, "--cuda-path=%s", sdk->root));
    for (size_t i = 0; i < architectures->count; i++)
        strings_add(arena, &flags,
                    arena_printf(arena, "--cuda-gpu-arch=%s", architectures->items[i]));
    const char *parent = *rule_environment("TMPDIR") ? rule_environment("TMPDIR") : "/tmp";
    char *folder = arena_printf(arena, "%s/bridgecheck-XXXXXX", parent);
    if (!mkdtemp(folder)) {
        compilers->device_reason = arena_printf(
            arena, "The compiler was not tried: %s: %s. Set TMPDIR.", parent, strerror(errno));
        return;
    }
    try_languages(arena, compilers, sdk, &flags, folder, seconds);
    rmdir(folder);
}

struct compilers compilers_try(struct arena *arena, const struct sdk *sdk,
                               const struct cards *cards, double seconds) {
    struct compilers compilers = {.cxx = cxx_program(arena)};
    if (sdk->compiler)
        compilers.device_version = version_line(arena, sdk->compiler, seconds);
    if (sdk->root && !sdk->compiler)
        compilers.device_reason =
            arena_printf(arena,
                         "%s has no bin/clang++, CoreX's device compiler. Install the whole SDK, "
                         "or set IXBRIDGE_DEVICE_COMPILER.",
                         sdk->root);
    else if (cards->reason)
        compilers.device_reason = cards->reason;
    else
        try_kernel(arena, &compilers, sdk, &cards->architectures, seconds);
    return compilers;
}
