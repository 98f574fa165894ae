// Checked access to an object's bytes.
#ifndef READ_IMAGE_H
#define READ_IMAGE_H

#include "read/object.h"

// Records the object's first defect. Returns false.
bool image_refuse(struct object *object, const char *cause, const char *format, ...)
    PRINTF_LIKE(3, 4);
// The file's bytes at a virtual address, and how many its segment has left; NULL if unmapped.
const unsigned char *image_at(const struct object *object, uint64_t address, size_t *left);
// `count` records in host order, in the file's class. Copies only if it must.
const void *image_convert(const struct object *object, const void *bytes, size_t count,
                          Elf_Type type);
// The same for records at a virtual address; NULL if they do not lie within the file.
const void *image_table(const struct object *object, uint64_t address, uint64_t count,
                        Elf_Type type);
// An unsigned integer of `width` bytes, in the file's byte order.
uint64_t image_integer(const struct object *object, const unsigned char *bytes, size_t width);
// NULL if the offset is outside the string table.
const char *image_string(const struct object *object, uint64_t offset);
// Whether no string in a table that ends in a zero byte is longer than OBJECT_MAX_NAME.
bool image_names_fit(const char *strings, size_t size);

#endif
