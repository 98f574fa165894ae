// Any bytes as an ELF file: every table that the reader accepts can be walked.
#include "target.h"

#include "names/match.h"
#include "read/fatbin.h"
#include "read/hash.h"
#include "read/relocation.h"
#include "read/symbol.h"

static void walk_object(struct arena *arena, struct object *object) {
    for (uint32_t s = 0; s < object->symbol_count; s++) {
        const char *name = symbol_name(object, s);
        uint32_t found =
            symbol_resolve(object, name, hash_of_name(name), symbol_version(object, s));
        assert(!found || (found < object->symbol_count && symbol_is_export(object, found) &&
                          string_equal(symbol_name(object, found), name)));
        symbol_is_linker_made(object, s);
    }
    for (struct relocation relocation = {0}; relocation_next(object, &relocation);)
        continue;
    struct entry entry = entry_of_symbol("value", NULL);
    match_private(object, &entry);
    fatbin_read(arena, object);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct arena arena = {0};
    struct object *object = object_parse(&arena, data, size);
    if (!object->defect.cause)
        walk_object(&arena, object);
    object_audit(object);
    assert(!object->defect.cause || object->defect.detail);
    arena_release(&arena);
    return 0;
}
