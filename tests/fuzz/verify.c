// Any bytes as a small graph of libraries: `verify` gives an answer, and the answer can be shown.
// The input is cut into equal slots, one for each file. The files lie in a sysroot, which is the
// working directory.
#include "target.h"

#include "common/path.h"
#include "judge/verify.h"
#include "render/answers.h"

enum {
    SLOT = 4096
};

static const char *const names[] = {"user.so", "lib/libdep.so", "lib/libc10.so", "lib/libc.so.6"};

const char open_in_python[] = ""; // nothing is run here

static void write_files(const uint8_t *data, size_t size) {
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        size_t length = size < SLOT ? size : SLOT;
        FILE *file = fopen(names[i], "wb");
        assert(file && fwrite(data, 1, length, file) == length);
        fclose(file);
        data += length;
        size -= length;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    write_files(data, size);
    struct arena arena = {0};
    struct store store = {.arena = &arena, .sysroot = path_real(&arena, ".")};
    struct system system = {.store = &store, .ignore_environment = true};
    struct manifest manifest = {0};
    manifest_parse(&arena, "use\nns::f(int)\n!ns::*\n", &manifest);
    struct demands demands = {.manifest = &manifest};
    strings_add(&arena, &demands.architectures, "sm_80");
    struct report report = {.arena = &arena};
    const char *path = path_join(&arena, store.sysroot, names[0]);
    verify_file(&report, &system, &demands, (struct library){path, store_open(&store, path)});

    bool has_error = false;
    for (size_t i = 0; i < report.findings.count; i++) {
        const struct finding *finding = &report.findings.items[i];
        const char *kind = arena_printf(&arena, "%s/%s", finding->code, finding->cause);
        assert(!policy_flaw(&arena, &(struct policy){.errors = {&kind, 1, 1}}));
        assert(finding->message && finding->hint);
        has_error |= finding->severity == SEVERITY_ERROR;
    }
    assert(report.files.items[0].ok == !has_error);
    FILE *nowhere = fopen("/dev/null", "w");
    struct output output = output_open(nowhere, FORMAT_TEXT);
    render_verify(&output, &report);
    fclose(nowhere);
    store_close(&store);
    arena_release(&arena);
    return 0;
}
