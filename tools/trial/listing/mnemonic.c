// Which instructions work on several values at once.
#include "listing/disassembly.h"

// x86 has one set of registers for vectors and for single floats; the mnemonic tells them apart.
static bool is_x86_vector(const char *mnemonic, const char *operands) {
    if (!strstr(operands, "%xmm") && !strstr(operands, "%ymm") && !strstr(operands, "%zmm"))
        return false;
    const char *plain = mnemonic + (*mnemonic == 'v');
    if (*plain == 'p' || string_starts(plain, "broadcast"))
        return true;
    return !string_ends(plain, "ss") && !string_ends(plain, "sd") && !strstr(plain, "2si") &&
           !string_among(plain, "movd movq");
}

// An operand such as v3.4s or z3.s, or a load or store of a 16-byte q register.
static bool is_arm_vector(const char *operands) {
    for (const char *at = operands; *at; at++) {
        size_t digits = strspn(at + 1, "0123456789");
        bool starts_word = at == operands || strchr(" {", at[-1]);
        if (starts_word && digits && (*at == 'q' || (strchr("vz", *at) && at[1 + digits] == '.')))
            return true;
    }
    return false;
}

// A thread's wide loads and stores, and its arithmetic on two halves at once.
static bool is_nvidia_vector(const char *mnemonic) {
    bool moves = string_starts(mnemonic, "LD") || string_starts(mnemonic, "ST");
    return (moves && (strstr(mnemonic, ".64") || strstr(mnemonic, ".128"))) ||
           (*mnemonic == 'H' && (strchr(mnemonic, '2') || string_starts(mnemonic, "HMMA"))) ||
           strstr(mnemonic, "PACK_AB");
}

const char *vector_mnemonic(struct arena *arena, const char *instruction,
                            enum instruction_set isa) {
    if (*instruction == '@') { // a predicate
        instruction += strcspn(instruction, " ");
        instruction += strspn(instruction, " ");
    }
    const char *operands = instruction + strcspn(instruction, " ");
    const char *mnemonic = arena_copy(arena, instruction, (size_t)(operands - instruction));
    bool is_vector = isa == ISA_NVIDIA ? is_nvidia_vector(mnemonic)
                                       : isa == ISA_UNKNOWN || is_x86_vector(mnemonic, operands) ||
                                             is_arm_vector(operands);
    return is_vector ? mnemonic : NULL;
}
