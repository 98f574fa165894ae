// An rpm is a lead, a header of checksums, a header of facts, and a cpio archive of its files.
#include "package/digest.h"
#include "package/formats.h"

enum {
    RPM_LEAD_SIZE = 96,
    RPM_LEAD_VERSION = 4,    // the offset of the format's, which is 3 or 4
    RPM_LEAD_SIGNATURE = 78, // the offset of the kind of signature
    RPM_INTRO_SIZE = 16,     // of a header
    RPM_ENTRY_SIZE = 16,
    MD5_SIZE = 16
};

enum rpm_type {
    RPM_INT32 = 4,
    RPM_STRING = 6,
    RPM_BINARY = 7,
    RPM_LAST_TYPE = 9
};

enum rpm_tag {
    SIGNATURE_REGION = 62,
    RPM_FIRST_VALUE = 100,
    SIGNATURE_DSA = 267,
    SIGNATURE_RSA = 268,
    SIGNATURE_SHA1 = 269,
    SIGNATURE_SHA256 = 273,
    SIGNATURE_PGP = 1002,
    SIGNATURE_MD5 = 1004,
    SIGNATURE_GPG = 1005,
    SIGNATURE_PAYLOAD_SIZE = 1007,
    RPM_NAME = 1000,
    RPM_ARCH = 1022,
    RPM_POST = 1024,
    RPM_POST_PROGRAM = 1086,
    RPM_OBSOLETES = 1090,
    RPM_POSTTRANS = 1152,
    RPM_POSTTRANS_PROGRAM = 1154,
    RPM_LONG_FILE_SIZES = 5008,
    RPM_PAYLOAD_SHA256 = 5092,
    RPM_FORMAT = 5114
};

struct rpm_header {
    struct span whole, data;
    size_t entries;
};

static size_t rpm_word(const unsigned char *bytes) {
    return (size_t)bytes[0] << 24 | (size_t)bytes[1] << 16 | (size_t)bytes[2] << 8 | bytes[3];
}

// An entry is four words: a tag, a type, an offset in the data, and a count.
static size_t rpm_entry_word(const struct rpm_header *header, size_t entry, size_t word) {
    return rpm_word(header->whole.bytes + RPM_INTRO_SIZE + entry * RPM_ENTRY_SIZE + 4 * word);
}

static bool read_rpm_header(struct span whole, size_t start, struct rpm_header *header) {
    if (start > whole.size || whole.size - start < RPM_INTRO_SIZE ||
        memcmp(whole.bytes + start, "\x8e\xad\xe8\x01\0\0\0\0", 8) != 0)
        return false;
    size_t entries = rpm_word(whole.bytes + start + 8), size = rpm_word(whole.bytes + start + 12);
    uint64_t index_size = RPM_INTRO_SIZE + (uint64_t)entries * RPM_ENTRY_SIZE;
    if (index_size + size > whole.size - start)
        return false;
    *header = (struct rpm_header){span_part(whole, start, index_size + size),
                                  span_part(whole, start + index_size, size), entries};
    for (size_t i = 0; i < entries; i++)
        if (rpm_entry_word(header, i, 1) > RPM_LAST_TYPE || rpm_entry_word(header, i, 2) > size ||
            rpm_entry_word(header, i, 3) > size - rpm_entry_word(header, i, 2))
            return false;
    return true;
}

// Where the entry's value ends in the data; 0 if it is not aligned or does not fit.
static size_t rpm_value_end(const struct rpm_header *header, size_t entry) {
    static const size_t sizes[RPM_LAST_TYPE + 1] = {1, 1, 1, 2, 4, 8, 0, 1, 0, 0}; // 0 for strings
    size_t size = sizes[rpm_entry_word(header, entry, 1)], at = rpm_entry_word(header, entry, 2);
    size_t count = rpm_entry_word(header, entry, 3);
    if (size)
        return at % size || count > (header->data.size - at) / size ? 0 : at + count * size;
    for (; count && at < header->data.size; count--)
        at += strnlen((const char *)header->data.bytes + at, header->data.size - at) + 1;
    return count || at > header->data.size ? 0 : at;
}

// Whether an entry of the signature header, whose value fits, holds what its tag stands for.
static bool suits_its_tag(const struct rpm_header *header, size_t entry) {
    size_t tag = rpm_entry_word(header, entry, 0), type = rpm_entry_word(header, entry, 1);
    size_t at = rpm_entry_word(header, entry, 2), size = rpm_value_end(header, entry) - at;
    unsigned char first = header->data.bytes[at];
    switch (tag) {
    case SIGNATURE_DSA:
    case SIGNATURE_RSA:
    case SIGNATURE_PGP:
    case SIGNATURE_GPG: // the first byte of an OpenPGP signature, in the old form or the new
        return type == RPM_BINARY && size > MD5_SIZE && ((first & 0xfc) == 0x88 || first == 0xc2);
    case SIGNATURE_SHA1:
        return type == RPM_STRING && size == 41;
    case SIGNATURE_SHA256:
        return type == RPM_STRING && size == 65;
    case SIGNATURE_MD5:
        return type == RPM_BINARY && size == MD5_SIZE;
    case SIGNATURE_PAYLOAD_SIZE:
        return type == RPM_INT32 && size == 4;
    default:
        return type && tag >= RPM_FIRST_VALUE && tag <= INT32_MAX &&
               (type != RPM_STRING || rpm_entry_word(header, entry, 3) == 1);
    }
}

// No checksum covers the signature header, so its layout is checked: a region entry, which the data
// repeats with the region's size, and values that follow one another and leave that copy alone.
static bool is_sound_signature(const struct rpm_header *header) {
    const unsigned char *region = header->whole.bytes + RPM_INTRO_SIZE;
    if (!header->entries || rpm_word(region) != SIGNATURE_REGION ||
        rpm_entry_word(header, 0, 1) != RPM_BINARY ||
        rpm_entry_word(header, 0, 3) != RPM_ENTRY_SIZE)
        return false;
    size_t trailer_at = rpm_entry_word(header, 0, 2);
    const unsigned char *trailer = header->data.bytes + trailer_at;
    uint32_t region_size = -(uint32_t)rpm_word(trailer + 8);
    if (memcmp(region, trailer, 8) != 0 || rpm_word(trailer + 12) != RPM_ENTRY_SIZE ||
        region_size % RPM_ENTRY_SIZE || region_size / RPM_ENTRY_SIZE > header->entries)
        return false;
    for (size_t i = 1, end = 0; i < header->entries; i++) {
        size_t start = rpm_entry_word(header, i, 2);
        if (start < end || !rpm_entry_word(header, i, 3) || !(end = rpm_value_end(header, i)) ||
            (end > trailer_at && start < trailer_at + RPM_ENTRY_SIZE) || !suits_its_tag(header, i))
            return false;
    }
    return true;
}

// The data from the tag's value on. `*count` is 0 if there is no such tag.
static struct span rpm_value(const struct rpm_header *header, enum rpm_tag tag, size_t *count) {
    for (size_t i = 0; i < header->entries; i++) {
        if (rpm_entry_word(header, i, 0) != tag)
            continue;
        size_t offset = rpm_entry_word(header, i, 2);
        *count = rpm_entry_word(header, i, 3);
        return span_part(header->data, offset, header->data.size - offset);
    }
    *count = 0;
    return span_part(header->data, 0, 0);
}

static bool rpm_has(const struct rpm_header *header, enum rpm_tag tag) {
    size_t count = 0;
    rpm_value(header, tag, &count);
    return count;
}

static struct strings rpm_strings(struct arena *arena, const struct rpm_header *header,
                                  enum rpm_tag tag) {
    size_t count = 0;
    struct span value = rpm_value(header, tag, &count);
    struct strings strings = {0};
    for (size_t at = 0; strings.count < count && at < value.size;) {
        const char *start = (const char *)value.bytes + at;
        size_t length = strnlen(start, value.size - at);
        strings_add(arena, &strings, arena_copy(arena, start, length));
        at += length + 1;
    }
    return strings;
}

static const char *rpm_text(struct arena *arena, const struct rpm_header *header,
                            enum rpm_tag tag) {
    struct strings strings = rpm_strings(arena, header, tag);
    return strings_join(arena, &strings, " ");
}

static const char *rpm_hexadecimal(struct arena *arena, const struct rpm_header *header,
                                   enum rpm_tag tag) {
    size_t count = 0;
    struct span value = rpm_value(header, tag, &count);
    struct text text = {.arena = arena};
    for (size_t i = 0; i < count; i++)
        text_printf(&text, "%02x", value.bytes[i]);
    return text_string(&text);
}

// Every checksum that the package has must hold, as for `rpm -K`, and one must cover the payload.
static const char *check_rpm_digests(const struct unpacking *unpacking,
                                     const struct rpm_header *signature,
                                     const struct rpm_header *header, struct span payload) {
    struct arena *arena = unpacking->arena;
    struct span both = header->whole;
    both.size += payload.size;
    const struct {
        const char *algorithm, *expected, *part;
        struct span span;
    } sums[] = {
        {"sha256", rpm_text(arena, signature, SIGNATURE_SHA256), "header", header->whole},
        {"sha1", rpm_text(arena, signature, SIGNATURE_SHA1), "header", header->whole},
        {"sha256", rpm_text(arena, header, RPM_PAYLOAD_SHA256), "payload", payload},
        {"md5", rpm_hexadecimal(arena, signature, SIGNATURE_MD5), "payload", both},
    };
    bool covered = false;
    for (size_t i = 0; i < COUNT_OF(sums); i++) {
        if (!*sums[i].expected)
            continue;
        struct digest digest;
        digest_begin(&digest, unpacking->library, sums[i].algorithm);
        digest_add(&digest, sums[i].span.bytes, sums[i].span.size);
        const char *found = digest_end(&digest, arena);
        if (found && strcasecmp(found, sums[i].expected) != 0)
            return unpack_damage(arena, arena_printf(arena, "its %s does not have its %s checksum",
                                                     sums[i].part, sums[i].algorithm));
        covered |= found && string_equal(sums[i].part, "payload");
    }
    return covered ? NULL : unpack_damage(arena, "it has no checksum that can be computed here");
}

// These payloads are cpio archives without names, which libarchive does not read.
static const char *unread_rpm_format(const struct rpm_header *header) {
    if (rpm_has(header, RPM_FORMAT) && rpm_has(header, RPM_LONG_FILE_SIZES))
        return "it is in the package format of rpm 6, which is not read; build it with "
               "--define '_rpmformat 4', or unpack it with rpm2archive and name the folder";
    if (rpm_has(header, RPM_LONG_FILE_SIZES))
        return "it is in rpm's format for files above 4 GiB, which is not read; unpack it with "
               "rpm2archive and name the folder";
    return NULL;
}

static void describe_rpm(struct arena *arena, const struct rpm_header *header,
                         struct installable *package) {
    static const enum rpm_tag scripts[] = {RPM_POST, RPM_POST_PROGRAM, RPM_POSTTRANS,
                                           RPM_POSTTRANS_PROGRAM};
    package->name = rpm_text(arena, header, RPM_NAME);
    package->architecture = rpm_text(arena, header, RPM_ARCH);
    package->supersedes = rpm_strings(arena, header, RPM_OBSOLETES);
    for (size_t i = 0; i < COUNT_OF(scripts); i++)
        package->runs_ldconfig |=
            package_script_runs_ldconfig(arena, rpm_text(arena, header, scripts[i]));
}

const char *rpm_read(struct unpacking *unpacking, struct span whole, struct installable *package) {
    struct arena *arena = unpacking->arena;
    struct rpm_header signature, header;
    if (!read_rpm_header(whole, RPM_LEAD_SIZE, &signature) ||
        memcmp(whole.bytes, "\xed\xab\xee\xdb", 4) != 0 ||
        (whole.bytes[RPM_LEAD_VERSION] != 3 && whole.bytes[RPM_LEAD_VERSION] != 4) ||
        memcmp(whole.bytes + RPM_LEAD_SIGNATURE, "\0\5", 2) != 0 ||
        !read_rpm_header(whole, (RPM_LEAD_SIZE + signature.whole.size + 7) / 8 * 8, &header))
        return unpack_damage(arena, "its headers cannot be read");
    size_t start = (size_t)(header.whole.bytes - whole.bytes) + header.whole.size;
    struct span payload = span_part(whole, start, whole.size - start);
    const char *flaw = unread_rpm_format(&header);
    unpacking->files = &package->files;
    if (!flaw && !is_sound_signature(&signature))
        flaw = unpack_damage(arena, "its header of checksums cannot be read");
    if (flaw || (flaw = check_rpm_digests(unpacking, &signature, &header, payload)) ||
        (flaw = unpack_span(unpacking, payload, unpacking->library->read_support_format_cpio)))
        return flaw;
    describe_rpm(arena, &header, package);
    return unpack_finish(unpacking);
}
