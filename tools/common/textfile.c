#include "common/textfile.h"

#include "common/utf8.h"
#include "common/wide_text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PIPE_PATIENCE_MS = 5000
};

static void tidy_in_place(char *string) {
    char *out = string;
    while (*string) {
        uint32_t character = 0;
        size_t length = utf8_decode(string, &character);
        bool invisible = character == 0xfeff || character == 0x200b ||
                         (character == '\r' && string[1] == '\n') ||
                         (character == 0x1a && !string[1]);
        if (!length) {
            *out++ = *string++;
            continue;
        }
        if (character == 0xa0 || character == 0x202f || character == 0x3000)
            *out++ = ' ';
        else if (character == '\r' && !invisible)
            *out++ = '\n';
        else if (!invisible)
            out = (char *)memmove(out, string, length) + length;
        string += length;
    }
    *out = '\0';
}

char *textfile_decode(struct arena *arena, const void *bytes, size_t size, const char **error) {
    struct text text = {.arena = arena};
    *error = wide_text_append(&text, bytes, size);
    if (*error)
        return NULL;
    if (strlen(text_string(&text)) != text.length) {
        *error = "it is not a text file in UTF-8: it holds a zero byte";
        return NULL;
    }
    tidy_in_place(text.bytes);
    return text.bytes;
}

static const char *read_all(int fd, size_t limit, struct text *content) {
    struct stat status;
    if (fstat(fd, &status) != 0)
        return strerror(errno);
    if (!S_ISREG(status.st_mode) && !S_ISFIFO(status.st_mode))
        return S_ISDIR(status.st_mode) ? "it is a folder" : "it is not a regular file";
    bool too_large = (uint64_t)status.st_size > limit;
    for (; !too_large; too_large = content->length > limit) {
        char chunk[16384];
        ssize_t got = read(fd, chunk, sizeof chunk);
        if (got == 0)
            return S_ISFIFO(status.st_mode) && !content->length ? "it is an empty pipe" : NULL;
        if (got > 0)
            text_append(content, chunk, (size_t)got);
        else if (errno != EAGAIN && errno != EINTR)
            return strerror(errno);
        else if (poll(&(struct pollfd){fd, POLLIN, 0}, 1, PIPE_PATIENCE_MS) == 0)
            return "it is a pipe that stays silent";
    }
    return arena_printf(content->arena, "it is larger than the limit of %zu bytes", limit);
}

char *textfile_read(struct arena *arena, const char *path, size_t limit, const char **error) {
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
    if (fd < 0) {
        *error = strerror(errno);
        return NULL;
    }
    struct text content = {.arena = arena};
    *error = read_all(fd, limit, &content);
    close(fd);
    return *error ? NULL : textfile_decode(arena, text_string(&content), content.length, error);
}
