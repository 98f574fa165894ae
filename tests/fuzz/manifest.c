// Any bytes as a manifest: it has entries, or it is an error.
#include "target.h"

#include "common/textfile.h"
#include "names/manifest.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct arena arena = {0};
    struct manifest manifest = {0};
    const char *error = NULL;
    const char *text = textfile_decode(&arena, data, size, &error);
    if (text)
        error = manifest_parse(&arena, text, &manifest).message;
    assert(error || manifest.entries.count);
    arena_release(&arena);
    return 0;
}
