// Which instructions count as vector ones.
#include "listing/disassembly.h"
#include "support/unit.h"

static void vector_instructions_are_told_from_scalar_ones(void **state) {
    (void)state;
    static const struct {
        enum instruction_set isa;
        const char *instruction, *mnemonic;
    } rows[] = {
        {ISA_HOST, "vfmadd231ps %zmm1,%zmm2,%zmm0", "vfmadd231ps"},
        {ISA_HOST, "mulps  %xmm1,%xmm0", "mulps"},
        {ISA_HOST, "vpminsd %ymm1,%ymm2,%ymm0", "vpminsd"},
        {ISA_HOST, "vbroadcastss %xmm0,%ymm1", "vbroadcastss"},
        {ISA_HOST, "vmulss %xmm1,%xmm2,%xmm0", NULL},
        {ISA_HOST, "cvttss2si %xmm0,%eax", NULL},
        {ISA_HOST, "movd   %eax,%xmm0", NULL},
        {ISA_HOST, "push   %rbp", NULL},
        {ISA_HOST, "fmla v0.4s, v1.4s, v2.4s", "fmla"},
        {ISA_HOST, "ld1w {z0.s}, p0/z, [x1]", "ld1w"},
        {ISA_HOST, "ldr q1, [x1, x3]", "ldr"},
        {ISA_HOST, "fmadd s0, s1, s2, s0", NULL},
        {ISA_NVIDIA, "@!P0 STG.E.128 [R2.64], R4", "STG.E.128"},
        {ISA_NVIDIA, "HFMA2 R7, R0, R7, R1", "HFMA2"},
        {ISA_NVIDIA, "LDG.E R0, [R4.64+0x10]", NULL},
        {ISA_UNKNOWN, "anything", "anything"},
    };
    struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const char *found = vector_mnemonic(&arena, rows[i].instruction, rows[i].isa);
        assert_string_equal(found ? found : "scalar",
                            rows[i].mnemonic ? rows[i].mnemonic : "scalar");
    }
    arena_release(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(vector_instructions_are_told_from_scalar_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
