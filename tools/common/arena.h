// Memory that is released all at once, and growable lists in it.
#ifndef COMMON_ARENA_H
#define COMMON_ARENA_H

#include <stdarg.h>
#include <stddef.h>

#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0])) // NOLINT(bugprone-sizeof-expression)

// Starts as {0}.
struct arena {
    struct arena_block *blocks;
    char *next;
    size_t left;
};

// No allocation returns NULL. When memory runs out, this handler is called if there is one,
// and the program exits with status 2.
void arena_on_exhaustion(void (*handler)(void));
_Noreturn void arena_exhausted(void);

// Zeroed room for `count` items.
void *arena_array(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
char *arena_copy(struct arena *arena, const char *bytes, size_t length);
char *arena_string(struct arena *arena, const char *string);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
char *arena_vprintf(struct arena *arena, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
void arena_release(struct arena *arena);

// `items` itself if it has room for one more than `count`, else a larger copy.
void *arena_grow(struct arena *arena, void *items, size_t count, size_t *capacity, size_t size)
    __attribute__((returns_nonnull));

// NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression)
#define ARENA_NEW(arena, type, count) ((type *)arena_array(arena, count, sizeof(type)))

// The members of a list, which starts as {0}. A push may move the items.
#define LIST_OF(type)                                                                              \
    type *items;                                                                                   \
    size_t count, capacity

#define LIST_PUSH(arena, list, ...)                                                                \
    do {                                                                                           \
        (list)->items = arena_grow(arena, (void *)(list)->items, (list)->count, &(list)->capacity, \
                                   sizeof *(list)->items);                                         \
        (list)->items[(list)->count] = __VA_ARGS__;                                                \
        (list)->count++;                                                                           \
    } while (0)
// NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression)

#endif
