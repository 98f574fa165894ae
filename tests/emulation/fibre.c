#define _GNU_SOURCE
#include "fibre.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

/* A resting fibre's stack ends with the registers that a callee must keep. FRAME_WORDS leaves the
 * stack aligned as a function expects at its entry. */
#if defined(__x86_64__)
enum {
    FRAME_WORDS = 8,
    RETURN_WORD = 6
};
#define SWITCH_CODE                                                                                \
    "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"                           \
    "mov %rsp, (%rdi); mov %rsi, %rsp\n"                                                           \
    "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
#elif defined(__aarch64__)
enum {
    FRAME_WORDS = 20,
    RETURN_WORD = 11
};
#define EACH_PAIR(op)                                                                              \
    op " x19, x20, [sp];" op " x21, x22, [sp, 16];" op " x23, x24, [sp, 32];" op                   \
       " x25, x26, [sp, 48];" op " x27, x28, [sp, 64];" op " x29, x30, [sp, 80];" op               \
       " d8, d9, [sp, 96];" op " d10, d11, [sp, 112];" op " d12, d13, [sp, 128];" op               \
       " d14, d15, [sp, 144]\n"
#define SAVE_CODE "sub sp, sp, 160\n" EACH_PAIR("stp")
#define RESTORE_CODE EACH_PAIR("ldp") "add sp, sp, 160\n"
#define SWITCH_CODE SAVE_CODE "mov x2, sp; str x2, [x0]; mov sp, x1\n" RESTORE_CODE
#else
#error "the emulation switches stacks on x86-64 and aarch64 only"
#endif

__asm__(".pushsection .text\n.p2align 4\n.globl fibre_switch\n.hidden fibre_switch\n"
        "fibre_switch:\n" SWITCH_CODE "ret\n.popsection\n");

enum {
    STACK_BYTES = 256 * 1024, /* room for a sanitizer's report */
    GUARD_BYTES = 64 * 1024,
    CACHE_LINE = 64,
};

static char *new_stack(void) {
    char *stack = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED || mprotect(stack, GUARD_BYTES, PROT_NONE) != 0) {
        perror("emulation: cannot map a stack");
        abort();
    }
    return stack;
}

void *fibre_prepare(unsigned index, void (*entry)(void)) {
    static char *stacks[MAX_FIBRES];
    if (!stacks[index])
        stacks[index] = new_stack();
    /* Equal offsets would put every stack's top into the same cache sets. */
    char *top = stacks[index] + STACK_BYTES - (size_t)index * 7 % MAX_FIBRES * CACHE_LINE;
    uintptr_t *frame = (uintptr_t *)top - FRAME_WORDS;
    for (int word = 0; word < FRAME_WORDS; word++)
        frame[word] = word == RETURN_WORD ? (uintptr_t)entry : 0;
    return frame;
}
