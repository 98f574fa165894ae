// Reads the dynamic segment and the tables that it points to.
#ifndef READ_DYNAMIC_H
#define READ_DYNAMIC_H

#include "read/object.h"

// False, with the object's defect set, if anything is damaged or past a limit.
bool dynamic_read(struct object *object, const Elf64_Phdr *segment);

#endif
