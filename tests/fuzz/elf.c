// Any bytes as an ELF file: every table that the reader accepts can be walked, and its skeleton has
// the same symbols.
#include "target.h"

#include "names/match.h"
#include "read/fatbin.h"
#include "read/hash.h"
#include "read/relocation.h"
#include "read/symbol.h"
#include "snapshot/strip.h"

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

static void compare_with_skeleton(struct arena *arena, struct object *object) {
    struct text bytes = strip_to_skeleton(arena, (struct library){"libc.so.6", object});
    struct object *skeleton = object_parse(arena, bytes.bytes, bytes.length);
    if (skeleton->defect.cause) // it may fail where the original's tables overlap, but never lie
        return;
    assert(skeleton->is_skeleton && skeleton->symbol_count == object->symbol_count);
    for (uint32_t s = 0; s < object->symbol_count; s++)
        assert(string_equal(symbol_name(skeleton, s), symbol_name(object, s)) &&
               symbol_is_export(skeleton, s) == symbol_is_export(object, s));
    walk_object(arena, skeleton);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct arena arena = {0};
    struct object *object = object_parse(&arena, data, size);
    if (!object->defect.cause)
        walk_object(&arena, object);
    object_audit(object);
    if (!object->defect.cause)
        compare_with_skeleton(&arena, object);
    assert(!object->defect.cause || object->defect.detail);
    arena_release(&arena);
    return 0;
}
