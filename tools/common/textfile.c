#include "common/textfile.h"

#include "common/utf8.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PIPE_PATIENCE_MS = 5000
};

struct encoding {
    size_t width;
    bool big_endian;
};

static struct encoding guess_encoding(const unsigned char *bytes, size_t size) {
    if (size >= 4 && memcmp(bytes, "\xff\xfe\0\0", 4) == 0)
        return (struct encoding){4, false};
    if (size >= 4 && memcmp(bytes, "\0\0\xfe\xff", 4) == 0)
        return (struct encoding){4, true};
    if (size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0))
        return (struct encoding){2, bytes[0] == 0xfe};
    // Without a mark, UTF-16 shows as an ASCII character beside a zero byte.
    if (size >= 2 && size % 2 == 0 && !bytes[0] != !bytes[1])
        return (struct encoding){2, !bytes[0]};
    return (struct encoding){1, false};
}

static uint32_t code_unit(const unsigned char *bytes, struct encoding encoding) {
    uint32_t unit = 0;
    for (size_t i = 0; i < encoding.width; i++)
        unit = unit << 8 | bytes[encoding.big_endian ? i : encoding.width - 1 - i];
    return unit;
}

static bool decode_wide(struct text *out, const unsigned char *bytes, size_t size,
                        struct encoding encoding) {
    if (size % encoding.width)
        return false;
    for (size_t at = 0; at < size; at += encoding.width) {
        uint32_t character = code_unit(bytes + at, encoding);
        if (encoding.width == 2 && character >> 10 == 0xd800 >> 10 && at + 2 < size) {
            at += 2;
            uint32_t low = code_unit(bytes + at, encoding);
            if (low >> 10 != 0xdc00 >> 10)
                return false;
            character = 0x10000 + ((character & 0x3ff) << 10 | (low & 0x3ff));
        }
        if (character > 0x10ffff || (character >= 0xd800 && character < 0xe000))
            return false;
        utf8_append(out, character);
    }
    return true;
}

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
    struct encoding encoding = guess_encoding(bytes, size);
    text_append(&text, bytes, encoding.width == 1 ? size : 0);
    if (encoding.width > 1 && !decode_wide(&text, bytes, size, encoding)) {
        *error = arena_printf(arena, "it is not valid UTF-%zu", 8 * encoding.width);
        return NULL;
    }
    if (strlen(text.bytes) != text.length) {
        *error = "it is not a text file: it holds a zero byte";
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
