// An ELF file as the loader sees it: through its program headers, never its section headers.
// Tables are given in host byte order and in their 64-bit form, whatever the file holds.
#ifndef READ_OBJECT_H
#define READ_OBJECT_H

#include "common/text.h"
#include "read/machine.h"

#include <libelf.h>

enum {
    OBJECT_MAX_SYMBOLS = 8 << 20,
    OBJECT_MAX_NAME = 64 << 10,
    OBJECT_MAX_NEEDED = 16384,
    OBJECT_MAX_CHAIN = 16384,
};

// Why a file cannot be loaded.
struct defect {
    const char *cause; // of a bad-file finding; NULL if the file is sound
    const char *detail;
};

// The entries of the dynamic segment, up to DT_NULL.
struct tags {
    const Elf64_Dyn *items;
    size_t count;
};

struct version {
    const char *name;
    const char *file; // the library that must define it; NULL if this object defines it
    bool weak, hidden;
};

struct hash_table {
    bool gnu;
    uint32_t bucket_count; // 0: the loader finds no symbol in this object
    const uint32_t *buckets;
    const uint32_t *chain; // entry 0 belongs to symbol `first`
    uint32_t first, end;
    const uint64_t *bloom;
    uint32_t bloom_count, bloom_shift;
};

struct relocation_table {
    const unsigned char *bytes;
    size_t count, entry_size;
};

struct object {
    struct arena *arena;
    const unsigned char *bytes;
    size_t size;
    struct defect defect; // if set, only the members up to `type` may be used

    bool has_header, is_script, is_debug_information;
    struct machine machine;
    uint16_t type;
    const Elf64_Phdr *segments;
    size_t segment_count;
    bool is_program, executable_stack;
    const char *interpreter; // PT_INTERP; NULL if it names none
    uint64_t tls_size, tls_alignment;
    uint64_t tls_skew;   // how far past an aligned address its TLS block must start
    int x86_level;       // 3 if it is marked as needing x86-64-v3; 0 if it has no such mark
    bool forbids_copies; // of its protected symbols, into a program
    bool on_noexec_mount;
    bool is_skeleton; // see skeleton.h

    struct tags tags;
    const char *strings;
    size_t strings_size;
    const char *soname, *rpath, *runpath; // rpath is NULL if there is a runpath, which voids it
    struct strings needed;
    struct strings filtees;  // DT_FILTER: needed too, and searched ahead of this object
    uint64_t flags, flags_1; // with DT_SYMBOLIC and DT_BIND_NOW folded in

    const Elf64_Sym *symbols;
    uint32_t symbol_count;
    uint32_t imports_end; // no symbol from here on is undefined; object_audit lowers it
    struct hash_table hash;
    const uint16_t *symbol_versions; // NULL if it has none
    struct version *versions;        // by index; unused ones have no name
    size_t version_count;
    bool defines_versions;
    struct relocation_table relocations[3]; // DT_RELA, DT_REL and DT_JMPREL
    bool has_packed_relocations;            // DT_RELR
    const char *alien_relocations;          // a form that glibc lacks for this machine, or NULL

    // Kept by names/index.c.
    struct name_index *name_indexes[2];
    struct strings absent_keys;
};

// Never fails: a bad file comes back with a defect. The bytes must outlive the object.
struct object *object_parse(struct arena *arena, const void *bytes, size_t size);
// Checks every name, and may set the defect. Looking up a few names is safe without it.
void object_audit(struct object *object);
bool object_needs(const struct object *object, const char *name_prefix);
bool object_is_library(const struct object *object);

#endif
