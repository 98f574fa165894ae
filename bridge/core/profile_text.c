#include "core/profile_text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

bool profile_refuse(struct profile *profile, enum profile_fault fault, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(profile->reason, sizeof profile->reason, format, arguments);
    va_end(arguments);
    profile->fault = fault;
    return false;
}

/* A profile is ASCII. So dropping NULs decodes UTF-16 and UTF-32, and any byte outside ASCII, such
 * as a byte order mark's, can count as a blank. Returns the length, less the empty last line. */
static size_t tidy_lines(char *lines, const char *bytes, size_t size) {
    size_t used = 0;
    size_t start = 0;
    bool blank = false;
    for (size_t i = 0; i <= size; i++) {
        unsigned char byte = i < size ? (unsigned char)bytes[i] : '\n';
        if (byte == '\n' || byte == '\r') {
            if (used > start && lines[start] != '#')
                start = used + 1;
            lines[used] = '\0';
            used = start;
        } else if (byte > ' ' && byte <= '~') {
            if (blank && used > start)
                lines[used++] = ' ';
            lines[used++] = (char)byte;
        }
        blank = byte ? byte <= ' ' || byte > '~' : blank;
    }
    lines[used] = '\0';
    return used;
}

bool profile_checksum(const char *text, uint64_t *checksum) {
    char *lines = malloc(strlen(text) + 2);
    if (!lines)
        return false;
    *checksum = profile_hash(0, lines, tidy_lines(lines, text, strlen(text)));
    free(lines);
    return true;
}

const char *profile_skip(const char *text, const char *words) {
    size_t length = strlen(words);
    if (strncmp(text, words, length) != 0 || (text[length] && text[length] != ' '))
        return NULL;
    return text + length + (text[length] == ' ');
}

bool words_equal(const char *a, const char *b) {
    size_t length = strcspn(a, " \n");
    return length == strcspn(b, " \n") && strncmp(a, b, length) == 0;
}

const char *profile_find(const struct profile *profile, const char *after, const char *format,
                         ...) {
    char words[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);
    const char *line = after ? after + strlen(after) + 1 : profile->lines;
    for (; line && *line; line += strlen(line) + 1) {
        const char *rest = profile_skip(line, words);
        if (rest)
            return rest;
    }
    return NULL;
}

static bool check_version(struct profile *profile) {
    if (!*profile->lines)
        return profile_refuse(profile, PROFILE_DAMAGED, "it is empty");
    const char *version = profile_skip(profile->lines, PROFILE_MAGIC);
    if (!version)
        return profile_refuse(profile, PROFILE_FOREIGN,
                              "it is no profile: its first line is not '" PROFILE_MAGIC " %d'",
                              PROFILE_VERSION);
    if (strtol(version, NULL, 10) > PROFILE_VERSION)
        return profile_refuse(profile, PROFILE_FOREIGN,
                              "it has format %.20s, from a later ixbridge; this one reads up to %d",
                              version, PROFILE_VERSION);
    return true;
}

static bool check_sum(struct profile *profile, size_t length) {
    size_t last = length - 1;
    while (last > 0 && profile->lines[last - 1])
        last--;
    const char *stated = profile_skip(profile->lines + last, "checksum");
    if (!stated)
        return profile_refuse(profile, PROFILE_DAMAGED,
                              "it is damaged: it does not end with its checksum, so it was cut "
                              "short or added to");
    char computed[17];
    snprintf(computed, sizeof computed, "%016" PRIx64, profile_hash(0, profile->lines, last));
    if (strcmp(stated, computed) != 0)
        return profile_refuse(profile, PROFILE_DAMAGED,
                              "it is damaged: its text does not match its checksum");
    return true;
}

bool profile_parse(struct profile *profile, const char *bytes, size_t size) {
    *profile = (struct profile){.lines = malloc(size + 2)};
    if (!profile->lines)
        return profile_refuse(profile, PROFILE_UNREADABLE, "there is no memory to read it");
    size_t length = tidy_lines(profile->lines, bytes, size);
    return check_version(profile) && check_sum(profile, length);
}

static bool read_open_profile(struct profile *profile, FILE *file) {
    struct stat facts;
    if (fstat(fileno(file), &facts) != 0 || !S_ISREG(facts.st_mode))
        return profile_refuse(profile, PROFILE_FOREIGN, "it is not a regular file");
    if (facts.st_size > PROFILE_MAX_BYTES)
        return profile_refuse(profile, PROFILE_FOREIGN,
                              "it is larger than a profile may be, %d MiB",
                              PROFILE_MAX_BYTES >> 20);
    char *bytes = malloc((size_t)facts.st_size + 1);
    size_t size = bytes ? fread(bytes, 1, (size_t)facts.st_size, file) : 0;
    bool sound = bytes && !ferror(file) ? profile_parse(profile, bytes, size)
                                        : profile_refuse(profile, PROFILE_UNREADABLE,
                                                         "it cannot be read: %s", strerror(errno));
    free(bytes);
    return sound;
}

bool profile_read(struct profile *profile, const char *path) {
    *profile = (struct profile){0};
    /* Without O_NONBLOCK, a named pipe would wait for a writer. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    FILE *file = descriptor >= 0 ? fdopen(descriptor, "rb") : NULL;
    if (!file) {
        profile_refuse(profile, PROFILE_UNREADABLE, "it cannot be opened: %s", strerror(errno));
        if (descriptor >= 0)
            close(descriptor);
        return false;
    }
    bool sound = read_open_profile(profile, file);
    fclose(file);
    return sound;
}

void profile_release(struct profile *profile) {
    free(profile->lines);
    profile->lines = NULL;
}
