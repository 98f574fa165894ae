#include "common/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Under ASan each allocation is a block of its own, so that an overrun is seen.
#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define ARENA_BLOCK_SIZE 0
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) && !defined(ARENA_BLOCK_SIZE)
#define ARENA_BLOCK_SIZE 0
#endif
#ifndef ARENA_BLOCK_SIZE
#define ARENA_BLOCK_SIZE 32768
#endif

struct arena_block {
    struct arena_block *previous;
    alignas(max_align_t) char bytes[];
};

static void (*exhaustion_handler)(void);

void arena_on_exhaustion(void (*handler)(void)) {
    exhaustion_handler = handler;
}

_Noreturn void arena_exhausted(void) {
    if (exhaustion_handler)
        exhaustion_handler();
    fputs("out of memory\n", stderr);
    exit(2);
}

static char *add_block(struct arena *arena, size_t size) {
    struct arena_block *block = calloc(1, sizeof *block + size);
    if (!block)
        arena_exhausted();
    block->previous = arena->blocks;
    arena->blocks = block;
    return block->bytes;
}

void *arena_array(struct arena *arena, size_t count, size_t size) {
    size_t total = 0;
    if (__builtin_mul_overflow(count, size, &total) || total > SIZE_MAX / 2)
        arena_exhausted();
    if (total + 1 > ARENA_BLOCK_SIZE / 4)
        return add_block(arena, total);
    total = (total + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (!arena->next || total > arena->left) {
        // Most scratch arenas hold a few strings, and clearing a whole block is their main cost.
        arena->left = arena->next ? ARENA_BLOCK_SIZE : total + ARENA_BLOCK_SIZE / 32;
        arena->next = add_block(arena, arena->left);
    }
    char *start = arena->next;
    arena->next += total;
    arena->left -= total;
    return start;
}

char *arena_copy(struct arena *arena, const char *bytes, size_t length) {
    char *copy = arena_array(arena, length + 1, 1);
    if (length)
        memcpy(copy, bytes, length);
    return copy;
}

char *arena_string(struct arena *arena, const char *string) {
    return arena_copy(arena, string, strlen(string));
}

char *arena_vprintf(struct arena *arena, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    char small[256];
    int length = vsnprintf(small, sizeof small, format, again);
    va_end(again);
    if (length < 0)
        arena_exhausted();
    if ((size_t)length < sizeof small)
        return arena_copy(arena, small, (size_t)length);
    char *string = arena_array(arena, (size_t)length + 1, 1);
    vsnprintf(string, (size_t)length + 1, format, arguments);
    return string;
}

char *arena_printf(struct arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *string = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return string;
}

void *arena_grow(struct arena *arena, void *items, size_t count, size_t *capacity, size_t size) {
    if (items && count < *capacity)
        return items;
    *capacity = count ? 2 * count : 4;
    void *larger = arena_array(arena, *capacity, size);
    if (items)
        memcpy(larger, items, count * size);
    return larger;
}

void arena_release(struct arena *arena) {
    while (arena->blocks) {
        struct arena_block *previous = arena->blocks->previous;
        free(arena->blocks);
        arena->blocks = previous;
    }
    *arena = (struct arena){0};
}
