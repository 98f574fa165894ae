// The directory at the end of a zip file, against the local headers that it points to.
#include "package/formats.h"

// The sizes of the records, and the offsets of their fields.
enum {
    ZIP_END_SIZE = 22,
    ZIP_END_DIRECTORY_SIZE = 12,
    ZIP_END_DIRECTORY = 16,
    ZIP_ENTRY_SIZE = 46,
    ZIP_ENTRY_VERSION = 6,
    ZIP_ENTRY_FLAGS = 8,
    ZIP_ENTRY_METHOD = 10,
    ZIP_ENTRY_CRC = 16,     // the packed and the unpacked size follow it
    ZIP_ENTRY_LENGTHS = 28, // of the name, the extra field and the comment
    ZIP_ENTRY_LOCAL = 42,
    ZIP_LOCAL_SIZE = 30,
    ZIP_LOCAL_FLAGS = 6,
    ZIP_LOCAL_CRC = 14,
    ZIP_LOCAL_NAME_LENGTH = 26,
    ZIP_LATEST_VERSION = 63, // of the format
    ZIP_CRC_FOLLOWS_DATA = 8 // a flag
};

static size_t zip_number(const unsigned char *bytes, size_t size) {
    size_t number = 0;
    while (size--)
        number = number << 8 | bytes[size];
    return number;
}

// A field that is all ones stands for one of the 64-bit extension, which is left to libarchive.
static bool is_zip64(const unsigned char *field) {
    return zip_number(field, 4) == UINT32_MAX;
}

static bool agrees_with_local_header(struct span whole, const unsigned char *entry) {
    size_t offset = zip_number(entry + ZIP_ENTRY_LOCAL, 4);
    size_t length = zip_number(entry + ZIP_ENTRY_LENGTHS, 2);
    if (is_zip64(entry + ZIP_ENTRY_LOCAL))
        return true;
    if ((uint64_t)offset + ZIP_LOCAL_SIZE + length > whole.size)
        return false;
    const unsigned char *local = whole.bytes + offset;
    for (size_t i = 0; !(local[ZIP_LOCAL_FLAGS] & ZIP_CRC_FOLLOWS_DATA) && i < 3; i++) {
        const unsigned char *ours = local + ZIP_LOCAL_CRC + 4 * i,
                            *listed = entry + ZIP_ENTRY_CRC + 4 * i;
        if (memcmp(ours, listed, 4) != 0 && !is_zip64(ours) && !is_zip64(listed))
            return false;
    }
    return entry[ZIP_ENTRY_VERSION] <= ZIP_LATEST_VERSION && memcmp(local, "PK\3\4", 4) == 0 &&
           local[ZIP_LOCAL_FLAGS] == entry[ZIP_ENTRY_FLAGS] &&
           memcmp(local + ZIP_LOCAL_FLAGS + 2, entry + ZIP_ENTRY_METHOD, 2) == 0 &&
           zip_number(local + ZIP_LOCAL_NAME_LENGTH, 2) == length &&
           memcmp(local + ZIP_LOCAL_SIZE, entry + ZIP_ENTRY_SIZE, length) == 0;
}

const char *zip_check_directory(struct arena *arena, struct span whole) {
    static const char disagrees[] = "its directory does not agree with its members";
    if (whole.size < ZIP_END_SIZE)
        return unpack_damage(arena, NULL);
    size_t end = whole.size - ZIP_END_SIZE;
    while (end && memcmp(whole.bytes + end, "PK\5\6", 4) != 0)
        end--;
    if (is_zip64(whole.bytes + end + ZIP_END_DIRECTORY))
        return NULL;
    size_t at = zip_number(whole.bytes + end + ZIP_END_DIRECTORY, 4);
    uint64_t stop = (uint64_t)at + zip_number(whole.bytes + end + ZIP_END_DIRECTORY_SIZE, 4);
    if (stop > end)
        return unpack_damage(arena, disagrees);
    while (at < stop) {
        const unsigned char *entry = whole.bytes + at;
        if (stop - at < ZIP_ENTRY_SIZE || memcmp(entry, "PK\1\2", 4) != 0)
            return unpack_damage(arena, disagrees);
        at += ZIP_ENTRY_SIZE;
        for (size_t i = 0; i < 3; i++)
            at += zip_number(entry + ZIP_ENTRY_LENGTHS + 2 * i, 2);
        if (at > stop || !agrees_with_local_header(whole, entry))
            return unpack_damage(arena, disagrees);
    }
    return NULL;
}
