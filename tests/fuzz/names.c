// Any bytes as a symbol's name: the sieve never drops a name whose demangled form matches.
#include "target.h"

#include "names/demangle.h"
#include "names/key.h"
#include "names/near_miss.h"
#include "names/sieve.h"

enum {
    PIECE = 5,
    PIECES = 24
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct arena arena = {0};
    const char *name = arena_copy(&arena, (const char *)data, size);
    const char *readable = demangle(&arena, name);
    size_t length = strlen(readable);
    for (size_t at = 0; at + PIECE <= length; at += length / PIECES + 1) {
        const char *piece = arena_copy(&arena, readable + at, PIECE);
        assert(sieve_passes(sieve_run(&arena, &(struct strings){&piece, 1, 1}, name, size + 1), 0));
    }
    struct signature signature = signature_of_symbol(&arena, name);
    assert(signature_accepts(&signature, &signature));
    assert(key_of_symbol(name).length <= (size > 16 ? size : 16));
    key_of_signature(&signature);
    assert(near_miss_cause_between(&arena, name, "_ZN2ix2opERKSt8optionalIiE"));
    struct entry entry;
    entry_parse(&arena, entry_from_message(&arena, readable), &entry);
    arena_release(&arena);
    return 0;
}
