#include "read/property.h"

#include "read/image.h"

// glibc 2.28's <elf.h> does not name these.
#define PROPERTY_NEEDED 0xb0008000U
#define PROPERTY_X86_LEVELS_NEEDED 0xc0008002U
enum {
    NOTE_OF_PROPERTIES = 5,
    NEEDS_INDIRECT_ACCESS = 1,
    NOTE_HEADER = 12,
    PROPERTY_HEADER = 8
};

static uint64_t padded(uint64_t size, uint64_t alignment) {
    return (size + alignment - 1) / alignment * alignment;
}

static void read_properties(struct object *object, const unsigned char *bytes, uint64_t size,
                            uint64_t alignment) {
    bool x86 = object->machine.number == EM_X86_64 || object->machine.number == EM_386;
    for (uint64_t at = 0; at + PROPERTY_HEADER + 4 <= size;) {
        uint64_t type = image_integer(object, bytes + at, 4);
        uint32_t bits = (uint32_t)image_integer(object, bytes + at + PROPERTY_HEADER, 4);
        if (type == PROPERTY_NEEDED)
            object->forbids_copies = bits & NEEDS_INDIRECT_ACCESS;
        if (type == PROPERTY_X86_LEVELS_NEEDED && x86 && bits)
            object->x86_level = 32 - __builtin_clz(bits);
        at += PROPERTY_HEADER + padded(image_integer(object, bytes + at + 4, 4), alignment);
    }
}

void property_read(struct object *object, const Elf64_Phdr *segment) {
    uint64_t alignment = object->machine.wide ? 8 : 4, size = segment->p_filesz;
    if (segment->p_align != alignment || segment->p_offset > object->size ||
        size > object->size - segment->p_offset)
        return;
    const unsigned char *bytes = object->bytes + segment->p_offset;
    for (uint64_t at = 0; at + NOTE_HEADER <= size;) {
        const unsigned char *note = bytes + at;
        uint64_t name_size = image_integer(object, note, 4);
        uint64_t content_size = image_integer(object, note + 4, 4);
        uint64_t content = at + padded(NOTE_HEADER + name_size, alignment);
        if (content + content_size > size)
            return;
        if (image_integer(object, note + 8, 4) == NOTE_OF_PROPERTIES && name_size == 4 &&
            memcmp(note + NOTE_HEADER, "GNU", 4) == 0)
            read_properties(object, bytes + content, content_size, alignment);
        at = content + padded(content_size, alignment);
    }
}
