#include "common/lines.h"

#include "common/utf8.h"

#include <ctype.h>
#include <stdlib.h>

static void write_field(FILE *out, const char *field) {
    const char *plain = field;
    while (*field) {
        uint32_t character = 0;
        size_t length = utf8_decode(field, &character);
        if (length && !utf8_is_control(character) && !strchr("%;[]\\", *field)) {
            field += length;
            continue;
        }
        fwrite(plain, 1, (size_t)(field - plain), out);
        fprintf(out, "%%%02X", (unsigned char)*field);
        plain = ++field;
    }
    fputs(plain, out);
}

void lines_write(FILE *out, const char *const *fields, size_t count) {
    for (size_t i = 0; i < count; i++) {
        write_field(out, fields[i] ? fields[i] : "");
        fputc(i + 1 < count ? '\t' : '\n', out);
    }
}

static void decode_in_place(char *field) {
    char *out = field;
    for (const char *at = field; *at; at++) {
        if (*at == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
            *out++ = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        } else {
            *out++ = *at;
        }
    }
    *out = '\0';
}

struct records lines_parse(struct arena *arena, const char *text) {
    struct strings lines = strings_words(arena, text, "\n");
    struct records records = {0};
    for (size_t i = 0; i < lines.count; i++) {
        struct strings fields = strings_split(arena, lines.items[i], "\t");
        for (size_t j = 0; j < fields.count; j++)
            decode_in_place((char *)fields.items[j]);
        LIST_PUSH(arena, &records, fields);
    }
    return records;
}

const char *lines_field(const struct strings *record, size_t number) {
    return number < record->count && *record->items[number] ? record->items[number] : NULL;
}

struct strings lines_values(struct arena *arena, const struct records *records, const char *kind) {
    struct strings values = {0};
    for (size_t i = 0; i < records->count; i++)
        if (string_equal(records->items[i].items[0], kind) && lines_field(&records->items[i], 1))
            strings_add(arena, &values, records->items[i].items[1]);
    return values;
}

const char *lines_value(const struct records *records, const char *kind) {
    for (size_t i = 0; i < records->count; i++)
        if (string_equal(records->items[i].items[0], kind) && lines_field(&records->items[i], 1))
            return records->items[i].items[1];
    return NULL;
}
