#include "read/image.h"

#include <endian.h>

bool image_refuse(struct object *object, const char *cause, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!object->defect.cause)
        object->defect = (struct defect){cause, arena_vprintf(object->arena, format, arguments)};
    va_end(arguments);
    return false;
}

const unsigned char *image_at(const struct object *object, uint64_t address, size_t *left) {
    // A later segment is mapped over an earlier one.
    for (size_t i = object->segment_count; i-- > 0;) {
        const Elf64_Phdr *segment = &object->segments[i];
        uint64_t into = address - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && address >= segment->p_vaddr && into < segment->p_filesz) {
            *left = (size_t)(segment->p_filesz - into);
            return object->bytes + segment->p_offset + into;
        }
    }
    *left = 0;
    return NULL;
}

static size_t record_size(const struct object *object, Elf_Type type) {
    return (object->machine.wide ? elf64_fsize : elf32_fsize)(type, 1, EV_CURRENT);
}

const void *image_convert(const struct object *object, const void *bytes, size_t count,
                          Elf_Type type) {
    size_t size = record_size(object, type), alignment = size < 8 ? size : 8;
    bool foreign = object->machine.big_endian != machine_own().big_endian;
    if (!foreign && (uintptr_t)bytes % alignment == 0)
        return bytes;
    Elf_Data data = {.d_type = type, .d_size = count * size, .d_version = EV_CURRENT};
    data.d_buf = memcpy(arena_array(object->arena, count, size), bytes, data.d_size);
    unsigned order = object->machine.big_endian ? ELFDATA2MSB : ELFDATA2LSB;
    (object->machine.wide ? elf64_xlatetom : elf32_xlatetom)(&data, &data, order);
    return data.d_buf;
}

const void *image_table(const struct object *object, uint64_t address, uint64_t count,
                        Elf_Type type) {
    size_t left = 0;
    const unsigned char *bytes = image_at(object, address, &left);
    if (!bytes || count > left / record_size(object, type))
        return NULL;
    return image_convert(object, bytes, (size_t)count, type);
}

uint64_t image_integer(const struct object *object, const unsigned char *bytes, size_t width) {
    uint64_t value = 0;
    if (width == sizeof value && object->machine.big_endian == (BYTE_ORDER == BIG_ENDIAN)) {
        memcpy(&value, bytes, sizeof value);
        return value;
    }
    for (size_t i = 0; i < width; i++)
        value = value << 8 | bytes[object->machine.big_endian ? i : width - 1 - i];
    return value;
}

const char *image_string(const struct object *object, uint64_t offset) {
    return offset < object->strings_size ? object->strings + offset : NULL;
}

// Looks back from the far end of each window, so that most of the table is never touched.
bool image_names_fit(const char *strings, size_t size) {
    for (size_t start = 0; size - start > OBJECT_MAX_NAME;) {
        const char *terminator = memrchr(strings + start, '\0', OBJECT_MAX_NAME + 1);
        if (!terminator)
            return false;
        start = (size_t)(terminator - strings) + 1;
    }
    return true;
}
