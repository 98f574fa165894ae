// Preloaded, it makes the calloc numbered by FAIL_AT fail, and says so on standard error.
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

void *__libc_calloc(size_t count, size_t size);

static long countdown;

__attribute__((constructor)) static void arm(void) {
    const char *number = getenv("FAIL_AT");
    countdown = number ? strtol(number, NULL, 10) : 0;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
void *calloc(size_t count, size_t size) {
    if (--countdown != 0 || write(STDERR_FILENO, "starved\n", 8) < 0)
        return __libc_calloc(count, size);
    errno = ENOMEM;
    return NULL;
}
