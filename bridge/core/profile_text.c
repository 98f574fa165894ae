#include "core/profile_text.h"

#include "common/wide_text.h"
#include "core/profile_parse.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Formats 1 and 2 may hold a "#" inside a vendor's message, as in "frame #0", and their checksum
 * covers it. So the checksum decides which of these rules a file follows. */
enum comment_rule {
    COMMENT_AT_ANY_HASH,
    COMMENT_AT_HASH_AND_BLANK,
    COMMENT_AT_LINE_START,
    COMMENT_RULE_COUNT,
};

uint64_t profile_hash(uint64_t hash, const void *bytes, size_t size) {
    const uint64_t odd = 0x9e3779b97f4a7c15;
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        if (size - at >= sizeof word)
            memcpy(&word, (const char *)bytes + at, sizeof word);
        else
            memcpy(&word, (const char *)bytes + at, size - at);
        hash = (hash ^ word) * odd;
        hash ^= hash >> 29;
    }
    return (hash + size) * odd;
}

/* Outside its comments a profile is ASCII, so any other byte can count as a blank. Zeros, which a
 * power cut can leave in a file, are dropped so that the lines after them are still read. */
static const char *plain_ascii(struct arena *arena, const char *bytes, size_t size) {
    char *text = ARENA_NEW(arena, char, size + 1);
    for (size_t i = 0, used = 0; i < size; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        if (byte == '\n' || byte == '\r')
            text[used++] = '\n';
        else if (byte)
            text[used++] = (char)(byte > ' ' && byte <= '~' ? byte : ' ');
    }
    return text;
}

/* Without comments, empty lines and extra blanks. Each line ends in a newline. */
static char *tidy_lines(struct arena *arena, const char *text, enum comment_rule rule) {
    char *lines = ARENA_NEW(arena, char, strlen(text) + 2);
    char *end = lines;
    for (; *text; text += *text == '\n') {
        const char *start = end;
        for (; *text && *text != '\n'; text++) {
            if (*text == '#' && (end == start || rule == COMMENT_AT_ANY_HASH ||
                                 (rule == COMMENT_AT_HASH_AND_BLANK && strchr(" \n", text[1]))))
                break;
            if (*text != ' ' || (end > start && end[-1] != ' '))
                *end++ = *text;
        }
        text += strcspn(text, "\n");
        end -= end > start && end[-1] == ' ';
        if (end > start)
            *end++ = '\n';
    }
    *end = '\0';
    return lines;
}

/* The checksum takes a NUL for each line's end. */
static uint64_t sum_of_lines(struct arena *arena, const char *lines, size_t length) {
    char *bytes = arena_copy(arena, lines, length);
    for (char *end = bytes; (end = strchr(end, '\n')) != NULL;)
        *end++ = '\0';
    return profile_hash(0, bytes, length);
}

uint64_t profile_checksum(struct arena *arena, const char *text) {
    const char *lines =
        tidy_lines(arena, plain_ascii(arena, text, strlen(text)), COMMENT_AT_ANY_HASH);
    return sum_of_lines(arena, lines, strlen(lines));
}

static const char *last_line_of(const char *lines) {
    const char *last = lines + strlen(lines) - 1;
    while (last > lines && last[-1] != '\n')
        last--;
    return last;
}

static bool matches_checksum(struct arena *arena, const char *lines) {
    const char *last = last_line_of(lines);
    uint64_t sum = sum_of_lines(arena, lines, (size_t)(last - lines));
    return string_equal(last, arena_printf(arena, "checksum %016" PRIx64 "\n", sum));
}

static struct profile faulty(enum profile_fault fault, const char *reason) {
    return (struct profile){.fault = fault, .reason = reason, .text = ""};
}

/* `lines` has at least one. */
static const char *damage_of(const char *lines) {
    if (!string_starts(lines, PROFILE_MAGIC " "))
        return "it is damaged: its first line does not name its format";
    if (!string_starts(last_line_of(lines), "checksum "))
        return "it is damaged: it does not end with its checksum, so it was cut short or added to";
    return "it is damaged: its text does not match its checksum";
}

struct profile profile_parse(struct arena *arena, const char *bytes, size_t size) {
    struct text decoded = {.arena = arena};
    const char *problem = wide_text_append(&decoded, bytes, size);
    if (problem && decoded.length == 0)
        return faulty(PROFILE_UNREADABLE, problem);
    const char *text = plain_ascii(arena, text_string(&decoded), decoded.length);
    const char *lines = tidy_lines(arena, text, COMMENT_AT_ANY_HASH);
    if (!*lines)
        return faulty(PROFILE_DAMAGED, "it is empty");
    bool has_magic = string_starts(lines, PROFILE_MAGIC " ");
    long version = has_magic ? strtol(lines + strlen(PROFILE_MAGIC), NULL, 10) : 0;
    if (version > PROFILE_VERSION)
        return faulty(PROFILE_FOREIGN,
                      arena_printf(arena,
                                   "it has format %ld, from a later ixbridge; this one reads up "
                                   "to %d",
                                   version, PROFILE_VERSION));
    if (!has_magic && !strstr(lines, "\nbuilt machine "))
        return faulty(PROFILE_FOREIGN, "it is no profile: its first line does not start with "
                                       "'" PROFILE_MAGIC "'");
    struct profile profile = {.fault = PROFILE_DAMAGED, .reason = damage_of(lines), .text = lines};
    for (enum comment_rule rule = 0; has_magic && profile.fault && rule < COMMENT_RULE_COUNT;
         rule++) {
        const char *tidy = rule == COMMENT_AT_ANY_HASH ? lines : tidy_lines(arena, text, rule);
        if (matches_checksum(arena, tidy))
            profile = (struct profile){.text = tidy};
    }
    profile_parse_lines(arena, &profile, version);
    return profile;
}

static struct profile unreadable(struct arena *arena, const char *action, int error) {
    return faulty(PROFILE_UNREADABLE,
                  arena_printf(arena, "it cannot be %s: %s", action, strerror(error)));
}

static struct profile read_open_profile(struct arena *arena, FILE *file) {
    struct stat facts;
    if (fstat(fileno(file), &facts) != 0 || !S_ISREG(facts.st_mode))
        return faulty(PROFILE_FOREIGN, "it is not a regular file");
    if (facts.st_size > PROFILE_MAX_BYTES)
        return faulty(PROFILE_FOREIGN,
                      arena_printf(arena, "it is larger than a profile may be, %d MiB",
                                   PROFILE_MAX_BYTES >> 20));
    char *bytes = ARENA_NEW(arena, char, (size_t)facts.st_size + 1);
    size_t size = fread(bytes, 1, (size_t)facts.st_size, file);
    return ferror(file) ? unreadable(arena, "read", errno) : profile_parse(arena, bytes, size);
}

struct profile profile_read(struct arena *arena, const char *path) {
    /* Without O_NONBLOCK, a named pipe would wait for a writer. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    FILE *file = descriptor >= 0 ? fdopen(descriptor, "rb") : NULL;
    if (!file) {
        int error = errno;
        if (descriptor >= 0)
            close(descriptor);
        return unreadable(arena, "opened", error);
    }
    struct profile profile = read_open_profile(arena, file);
    fclose(file);
    return profile;
}
