#include "common/wide_text.h"

// These are the C library's functions. The first <iconv.h> on the path may be GNU libiconv's, as in
// a conda environment, and that header renames them to functions of a library that is not linked.
typedef void *iconv_t;
iconv_t iconv_open(const char *to, const char *from);
size_t iconv(iconv_t converter, char **in, size_t *in_left, char **out, size_t *out_left);
int iconv_close(iconv_t converter);

static const char *marked_encoding(const char *bytes, size_t size) {
    if (size >= 4 &&
        (memcmp(bytes, "\xff\xfe\0\0", 4) == 0 || memcmp(bytes, "\0\0\xfe\xff", 4) == 0))
        return "UTF-32";
    if (size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0))
        return "UTF-16";
    return NULL;
}

const char *wide_text_append(struct text *out, const void *bytes, size_t size) {
    const char *encoding = marked_encoding(bytes, size);
    if (!encoding) {
        text_append(out, bytes, size);
        return NULL;
    }
    size_t room = 2 * size;
    char *start = ARENA_NEW(out->arena, char, room);
    char *end = start;
    char *rest = (char *)bytes;
    iconv_t converter = iconv_open("UTF-8", encoding);
    if (converter == (iconv_t)-1) // NOLINT(performance-no-int-to-ptr)
        return arena_printf(out->arena, "this system cannot read %s, so save it as UTF-8",
                            encoding);
    bool is_whole = iconv(converter, &rest, &size, &end, &room) != (size_t)-1;
    iconv_close(converter);
    text_append(out, start, (size_t)(end - start));
    return is_whole ? NULL : arena_printf(out->arena, "it is not valid %s", encoding);
}
