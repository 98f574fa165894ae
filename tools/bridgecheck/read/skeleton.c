#include "read/skeleton.h"

#include <stdlib.h>

enum {
    LONGEST_DESCRIPTION = 4096
};

enum described_flag {
    DESCRIBED_HEADER = 1,
    DESCRIBED_SCRIPT = 2,
    DESCRIBED_DEBUG = 4,
    DESCRIBED_WIDE = 8,
    DESCRIBED_BIG_ENDIAN = 16
};

static const char description_title[] = "In a bridgecheck snapshot, this stands for a file that\n";

struct section skeleton_section(const struct object *object, const char *name) {
    struct arena scratch = {0};
    struct sections found = {0};
    section_find(&scratch, object, name, &found);
    struct section section = found.count ? found.items[0] : (struct section){0};
    arena_release(&scratch);
    return section;
}

struct strings skeleton_strings(struct arena *arena, const struct object *object,
                                const char *name) {
    struct section section = skeleton_section(object, name);
    struct strings strings = {0};
    for (size_t at = 0, length = 0; at < section.size; at += length + 1) {
        const char *string = (const char *)section.bytes + at;
        length = strnlen(string, section.size - at);
        if (length && length <= OBJECT_MAX_NAME && at + length < section.size)
            strings_add(arena, &strings, string);
    }
    return strings;
}

const char *skeleton_describe_defect(struct arena *arena, const struct object *object) {
    int flags = object->has_header * DESCRIBED_HEADER | object->is_script * DESCRIBED_SCRIPT |
                object->is_debug_information * DESCRIBED_DEBUG |
                object->machine.wide * DESCRIBED_WIDE |
                object->machine.big_endian * DESCRIBED_BIG_ENDIAN;
    return arena_printf(arena, "%s%s\n%s %d %d\n", description_title, object->defect.detail,
                        object->defect.cause, flags, object->machine.number);
}

bool skeleton_read_defect(struct object *object) {
    size_t title = strlen(description_title);
    if (object->size <= title || object->size > LONGEST_DESCRIPTION ||
        memcmp(object->bytes, description_title, title) != 0)
        return false;
    struct arena *arena = object->arena;
    const char *text = arena_copy(arena, (const char *)object->bytes + title, object->size - title);
    struct strings lines = strings_words(arena, text, "\r\n");
    struct strings words = strings_words(arena, lines.count == 2 ? lines.items[1] : "", " ");
    if (words.count != 3 ||
        !string_among(words.items[0], "empty truncated lfs-pointer linker-script not-elf "
                                      "misaligned corrupt " SKELETON_LEFT_OUT))
        return false;
    long flags = strtol(words.items[1], NULL, 10);
    object->defect = (struct defect){words.items[0], lines.items[0]};
    object->has_header = flags & DESCRIBED_HEADER;
    object->is_script = flags & DESCRIBED_SCRIPT;
    object->is_debug_information = flags & DESCRIBED_DEBUG;
    object->machine = (struct machine){(uint16_t)strtol(words.items[2], NULL, 10),
                                       flags & DESCRIBED_WIDE, flags & DESCRIBED_BIG_ENDIAN};
    return true;
}
