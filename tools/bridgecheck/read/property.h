// GNU property notes: what an object demands of the processor and of the program.
#ifndef READ_PROPERTY_H
#define READ_PROPERTY_H

#include "read/object.h"

// Takes a PT_NOTE segment. Like the loader, it passes over a damaged note.
void property_read(struct object *object, const Elf64_Phdr *segment);

#endif
