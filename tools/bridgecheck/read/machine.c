#include "read/machine.h"

#include <elf.h>
#include <link.h>

// glibc 2.28's <elf.h> does not name these.
enum {
    LOONGARCH = 258,
    LOONGARCH_COPY = 4,
    LOONGARCH_TPREL64 = 11
};

// clang-format off
static const struct machine_facts known_machines[] = {
    {{EM_X86_64, true, false}, "x86-64", "x86_64-linux-gnu", R_X86_64_COPY, {R_X86_64_TPOFF64},
     R_X86_64_TLSDESC},
    {{EM_X86_64, false, false}, "x32", "x86_64-linux-gnux32", R_X86_64_COPY, {R_X86_64_TPOFF64},
     R_X86_64_TLSDESC},
    {{EM_386, false, false}, "i386", "i386-linux-gnu", R_386_COPY,
     {R_386_TLS_TPOFF, R_386_TLS_TPOFF32}, R_386_TLS_DESC},
    {{EM_AARCH64, true, false}, "aarch64", "aarch64-linux-gnu", R_AARCH64_COPY,
     {R_AARCH64_TLS_TPREL}, R_AARCH64_TLSDESC},
    {{EM_AARCH64, true, true}, "aarch64_be", "aarch64_be-linux-gnu", R_AARCH64_COPY,
     {R_AARCH64_TLS_TPREL}, R_AARCH64_TLSDESC},
    {{EM_ARM, false, false}, "arm", "arm-linux-gnueabihf", R_ARM_COPY, {R_ARM_TLS_TPOFF32},
     R_ARM_TLS_DESC},
    {{EM_PPC, false, true}, "ppc", "powerpc-linux-gnu", R_PPC_COPY, {R_PPC_TPREL32}, 0},
    {{EM_PPC64, true, true}, "ppc64", "powerpc64-linux-gnu", R_PPC64_COPY, {R_PPC64_TPREL64}, 0},
    {{EM_PPC64, true, false}, "ppc64le", "powerpc64le-linux-gnu", R_PPC64_COPY,
     {R_PPC64_TPREL64}, 0},
    {{EM_S390, true, true}, "s390x", "s390x-linux-gnu", R_390_COPY, {R_390_TLS_TPOFF}, 0},
    {{EM_RISCV, true, false}, "riscv64", "riscv64-linux-gnu", R_RISCV_COPY,
     {R_RISCV_TLS_TPREL64}, 0},
    {{EM_MIPS, true, false}, "mips64el", "mips64el-linux-gnuabi64", R_MIPS_COPY,
     {R_MIPS_TLS_TPREL64}, 0},
    {{LOONGARCH, true, false}, "loongarch64", "loongarch64-linux-gnu", LOONGARCH_COPY,
     {LOONGARCH_TPREL64}, 0},
};
// clang-format on

bool machine_equal(struct machine a, struct machine b) {
    return a.number == b.number && a.wide == b.wide && a.big_endian == b.big_endian;
}

const struct machine_facts *machine_facts(struct machine machine) {
    for (size_t i = 0; i < COUNT_OF(known_machines); i++)
        if (machine_equal(known_machines[i].machine, machine))
            return &known_machines[i];
    return NULL;
}

// The linker defines this at the program's own ELF header.
extern const ElfW(Ehdr) __ehdr_start;

struct machine machine_own(void) {
    return (struct machine){__ehdr_start.e_machine, __ehdr_start.e_ident[EI_CLASS] == ELFCLASS64,
                            __ehdr_start.e_ident[EI_DATA] == ELFDATA2MSB};
}

const char *machine_describe(struct arena *arena, struct machine machine) {
    const struct machine_facts *facts = machine_facts(machine);
    if (facts)
        return facts->name;
    return arena_printf(arena, "ELF machine %u (%d-bit, %s-endian)", machine.number,
                        machine.wide ? 64 : 32, machine.big_endian ? "big" : "little");
}
