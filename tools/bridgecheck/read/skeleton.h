// Skeletons: the files of a snapshot. One keeps a file's symbols, versions and relocations, and
// none of its code or data. Linkers take it, and glibc and the kernel refuse it.
// snapshot/strip.c writes them.
#ifndef READ_SKELETON_H
#define READ_SKELETON_H

#include "read/section.h"

// In the padding of e_ident, which the loader insists is zero. The last byte of the padding holds
// the true e_type, as a program's own is ET_NONE.
#define SKELETON_MARK "SKEL1"

// What the checks would have read from the rest of the file.
#define SKELETON_TRAITS ".skeleton.traits" // code_trait of each symbol, in two bytes
#define SKELETON_LOCALS ".skeleton.locals" // section_local_names
#define SKELETON_DEVICE ".skeleton.device" // the architectures; absent without device code

// The checks search some files for these texts, so a skeleton keeps them.
#define SKELETON_GLIBC_BANNER "release version 2."
#define SKELETON_TLS_TUNABLE "optional_static_tls"
#define SKELETON_PYTHON_SUFFIX ".cpython-3"
#define SKELETON_ABI3_SUFFIX ".abi3"

// The cause of the defect of a library that the host has and the snapshot lacks.
#define SKELETON_LEFT_OUT "left-out"

// One of the sections above. Its size is 0 if it is absent.
struct section skeleton_section(const struct object *object, const char *name);
// The strings in such a section, without the empty ones.
struct strings skeleton_strings(struct arena *arena, const struct object *object, const char *name);

// A file that has a defect is kept as a few words that name the defect.
const char *skeleton_describe_defect(struct arena *arena, const struct object *object);
// Gives the object that defect. False if its bytes are no such description.
bool skeleton_read_defect(struct object *object);

#endif
