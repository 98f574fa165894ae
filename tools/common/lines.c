#include "common/lines.h"

#include "common/utf8.h"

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
