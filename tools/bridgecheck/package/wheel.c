// A wheel is a zip file. Its RECORD has a checksum of each member, and its name has its tags.
#include "package/formats.h"

#include "common/path.h"

#include <stdlib.h>

// RECORD holds a digest in URL-safe base64.
static const char *hexadecimal_of_base64(struct arena *arena, const char *digits) {
    static const char alphabet[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    struct text text = {.arena = arena};
    unsigned bits = 0, count = 0;
    for (const char *digit = NULL; *digits && (digit = strchr(alphabet, *digits)); digits++) {
        bits = (bits & 0xff) << 6 | (unsigned)(digit - alphabet);
        if ((count += 6) >= 8)
            text_printf(&text, "%02x", bits >> (count -= 8) & 0xff);
    }
    return text_string(&text);
}

static const char *check_record(const struct unpacking *unpacking, const char *record) {
    static const char key[] = ",sha256=";
    struct arena *arena = unpacking->arena;
    struct strings rows = strings_words(arena, record, "\r\n");
    const char *flaw = NULL;
    for (size_t i = 0; !flaw && i < rows.count; i++) {
        const char *row = rows.items[i], *sum = strstr(row, key);
        if (!sum)
            continue;
        size_t quoted = *row == '"' && sum - row > 1;
        const char *name = arena_copy(arena, row + quoted, (size_t)(sum - row) - 2 * quoted);
        sum += strlen(key);
        bool hexadecimal = strcspn(sum, ",") == 64; // as some build tools write it
        flaw = unpack_check_digest(
            unpacking, name,
            hexadecimal ? arena_copy(arena, sum, 64) : hexadecimal_of_base64(arena, sum), "RECORD");
    }
    return flaw;
}

// The minor version of the oldest glibc that the wheel's tags promise to run on; 0 if none.
static int manylinux_of(struct arena *arena, const char *file) {
    static const char *const aliases[][2] = {{"manylinux1_", "manylinux_2_5_"},
                                             {"manylinux2010_", "manylinux_2_12_"},
                                             {"manylinux2014_", "manylinux_2_17_"}};
    static const char lead[] = "manylinux_2_";
    const char *tags = strrchr(file, '-');
    for (size_t i = 0; tags && i < COUNT_OF(aliases); i++)
        tags = string_replace(arena, tags, aliases[i][0], aliases[i][1]);
    long oldest = 0;
    for (; tags && (tags = strstr(tags, lead)); tags++) {
        long minor = strtol(tags + strlen(lead), NULL, 10);
        oldest = minor > 0 && minor < 1000 && (!oldest || minor < oldest) ? minor : oldest;
    }
    return (int)oldest;
}

const char *wheel_read(struct unpacking *unpacking, struct span whole,
                       struct installable *package) {
    struct arena *arena = unpacking->arena;
    unpacking->files = &package->files;
    unpacking->algorithm = "sha256";
    unpacking->links_are_text = true; // pip writes a link's target into a file
    const char *flaw = unpack_zip(unpacking, whole, NULL, package);
    if (flaw || (flaw = unpack_finish(unpacking)))
        return flaw;
    package->manylinux = manylinux_of(arena, path_name(package->path));
    const char *record = package_text(arena, &package->files, "*.dist-info/RECORD");
    return *record ? check_record(unpacking, record)
                   : unpack_damage(arena, "it has no .dist-info/RECORD");
}
