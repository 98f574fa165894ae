// Reads the dynamic segment and the tables that it points to.
#ifndef READ_DYNAMIC_H
#define READ_DYNAMIC_H

#include "read/object.h"

// <elf.h> names DT_RELR only from glibc 2.36 on, and Android's tags not at all.
enum {
    TAG_PACKED_RELOCATIONS = 36,
    TAG_ANDROID_REL = 0x6000000f,
    TAG_ANDROID_RELA = 0x60000011,
    TAG_ANDROID_RELR = 0x6fffe000
};

// Of a repeated tag, the loader keeps the last. 0 if it is absent.
uint64_t tag_value(struct tags tags, int64_t tag);
// False, with the object's defect set, if anything is damaged or past a limit.
bool dynamic_read(struct object *object, const Elf64_Phdr *segment);

#endif
