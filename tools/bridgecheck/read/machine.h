// What an ELF file was built for, and the facts that differ between machines.
#ifndef READ_MACHINE_H
#define READ_MACHINE_H

#include "common/arena.h"

#include <stdbool.h>
#include <stdint.h>

struct machine {
    uint16_t number; // e_machine
    bool wide;       // ELFCLASS64
    bool big_endian;
};

struct machine_facts {
    struct machine machine;
    const char *name;
    const char *triplet; // Debian's name for its library folder
    uint32_t copy_relocation;
    uint32_t static_tls_relocations[2];
    uint32_t tls_descriptor_relocation; // 0 if descriptors are not modelled
};

// NULL for a machine that is not in the table. Its files are still read and resolved.
const struct machine_facts *machine_facts(struct machine machine);
bool machine_equal(struct machine a, struct machine b);
// The machine that this program runs on.
struct machine machine_own(void);
const char *machine_describe(struct arena *arena, struct machine machine);

#endif
