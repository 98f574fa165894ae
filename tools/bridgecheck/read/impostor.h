// Names what a file is when it is not ELF.
#ifndef READ_IMPOSTOR_H
#define READ_IMPOSTOR_H

#include "read/object.h"

struct defect impostor_identify(struct arena *arena, const unsigned char *bytes, size_t size);

#endif
