// Runs a disassembler, and reads functions out of what it prints.
#ifndef TRIAL_LISTING_DISASSEMBLY_H
#define TRIAL_LISTING_DISASSEMBLY_H

#include "common/text.h"

enum instruction_set {
    ISA_HOST,
    ISA_NVIDIA,
    ISA_UNKNOWN, // a CoreX card's: no public source says which of its instructions are vector ones
};

struct function {
    const char *name, *place; // the place is an address, or a device architecture
    enum instruction_set isa;
    struct strings instructions;
};

struct functions {
    LIST_OF(struct function);
};

// Adds the functions of `file` that match a pattern: a whole name after ^, or else part of one.
// The program is cuobjdump for ISA_NVIDIA, and else takes objdump's options. Returns NULL, or what
// went wrong.
const char *disassemble(struct arena *arena, const char *program, const char *file,
                        enum instruction_set isa, const struct strings *patterns,
                        struct functions *found);

// The same for each CoreX device image that the file embeds; `*images` is how many there are.
const char *disassemble_embedded(struct arena *arena, const char *program, const char *file,
                                 const struct strings *patterns, struct functions *found,
                                 size_t *images);

// The mnemonic of a vector instruction; NULL for any other. With ISA_UNKNOWN, every one counts.
const char *vector_mnemonic(struct arena *arena, const char *instruction, enum instruction_set isa);

#endif
