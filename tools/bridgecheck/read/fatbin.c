#include "read/fatbin.h"

#include "read/image.h"
#include "read/skeleton.h"

#include <ctype.h>
#include <stdio.h>

enum {
    MAX_ARCHITECTURES = 64,
    WRAPPER_SIZE = 24 // of the record in .nvFatBinSegment that registers one fat binary
};

// NVIDIA's container is a header and a run of entries, each a header and one image. The fields'
// offsets are as nvcc writes them.
enum {
    CONTAINER_PAYLOAD_SIZE = 8,
    CONTAINER_HEADER = 16,
    ENTRY_HEADER_SIZE = 4,
    ENTRY_IMAGE_SIZE = 8,
    ENTRY_ARCHITECTURE = 28,
    ENTRY_FLAGS = 40,
    ENTRY_SMALLEST_HEADER = 48,
    KIND_PTX = 1,
    KIND_MACHINE_CODE = 2,
    FLAG_ONE_ARCHITECTURE = 1 << 20,
    FLAG_ONE_FAMILY = 1 << 21,
};

static void add_architecture(struct arena *arena, struct strings *found, const char *name) {
    if (found->count < MAX_ARCHITECTURES && !strings_contain(found, name))
        strings_add(arena, found, arena_string(arena, name));
}

// The target "bi-iluvatar-ilurt--ivcore-1-0-0" is the architecture ivcore10.
static void read_corex(struct arena *arena, struct section section, struct strings *found) {
    static const char marker[] = "--ivcore-";
    const char *at = (const char *)section.bytes, *end = at + section.size;
    while ((at = memmem(at, (size_t)(end - at), marker, sizeof marker - 1))) {
        at += sizeof marker - 1;
        if (end - at >= 3 && isdigit(at[0] & 0xff) && at[1] == '-' && isdigit(at[2] & 0xff))
            add_architecture(arena, found,
                             (char[]){'i', 'v', 'c', 'o', 'r', 'e', at[0], at[2], '\0'});
    }
}

// The linker joins one fat binary for each source file, and CoreX's each start with this mark.
static void split_corex(struct arena *arena, struct section section, struct device_code *code) {
    static const char mark[] = "\x29\x03\x16\x20";
    const unsigned char *end = section.bytes + section.size;
    for (const unsigned char *at = section.bytes, *next = NULL; at < end; at = next) {
        next = memmem(at + 1, (size_t)(end - at - 1), mark, sizeof mark - 1);
        next = next ? next : end;
        struct strings found = {0};
        read_corex(arena, (struct section){at, (size_t)(next - at)}, &found);
        for (size_t i = 0; i < found.count; i++)
            add_architecture(arena, &code->architectures, found.items[i]);
        LIST_PUSH(arena, &code->parts, found);
    }
}

// The mark is known from one real file only, so the split is trusted only if nothing gainsays it.
static bool agrees_with_wrappers(struct arena *arena, const struct object *object, size_t parts) {
    struct sections wrappers = {0};
    return section_find(arena, object, ".nvFatBinSegment", &wrappers) &&
           (!wrappers.count || wrappers.items[0].size == parts * WRAPPER_SIZE);
}

static void read_nvidia_entries(struct arena *arena, const struct object *object,
                                struct section rest, struct strings *found) {
    while (rest.size >= ENTRY_SMALLEST_HEADER) {
        uint64_t kind = image_integer(object, rest.bytes, 2);
        uint64_t header = image_integer(object, rest.bytes + ENTRY_HEADER_SIZE, 4);
        uint64_t image = image_integer(object, rest.bytes + ENTRY_IMAGE_SIZE, 8);
        uint64_t flags = image_integer(object, rest.bytes + ENTRY_FLAGS, 8);
        if (header < ENTRY_SMALLEST_HEADER || header > rest.size || image > rest.size - header)
            return;
        char name[32];
        snprintf(name, sizeof name, "%s_%u%s", kind == KIND_PTX ? "compute" : "sm",
                 (unsigned)image_integer(object, rest.bytes + ENTRY_ARCHITECTURE, 4),
                 flags & FLAG_ONE_ARCHITECTURE ? "a"
                 : flags & FLAG_ONE_FAMILY     ? "f"
                                               : "");
        if (kind == KIND_PTX || kind == KIND_MACHINE_CODE)
            add_architecture(arena, found, name);
        rest = (struct section){rest.bytes + header + image, rest.size - (size_t)(header + image)};
    }
}

// Returns whether there is a container. The images, which can be gigabytes, are stepped over.
static bool read_nvidia(struct arena *arena, const struct object *object, struct section section,
                        struct strings *found) {
    static const char start[] = "\x50\xed\x55\xba\x01\x00\x10"; // magic, version and header size
    const unsigned char *at = section.bytes, *end = at + section.size;
    bool seen = false;
    while ((at = memmem(at, (size_t)(end - at), start, sizeof start)) &&
           end - at >= CONTAINER_HEADER) {
        uint64_t size = image_integer(object, at + CONTAINER_PAYLOAD_SIZE, 8);
        at += CONTAINER_HEADER;
        if (size > (size_t)(end - at))
            continue;
        read_nvidia_entries(arena, object, (struct section){at, (size_t)size}, found);
        at += size;
        seen = true;
    }
    return seen;
}

struct device_code fatbin_read(struct arena *arena, const struct object *object) {
    if (object->is_skeleton)
        return (struct device_code){.present = skeleton_section(object, SKELETON_DEVICE).size > 0,
                                    .architectures =
                                        skeleton_strings(arena, object, SKELETON_DEVICE)};
    struct arena scratch = {0};
    struct sections sections = {0};
    bool has_headers = section_find(&scratch, object, ".nv_fatbin .hip_fatbin", &sections);
    struct device_code code = {.present = sections.count > 0};
    if (!has_headers)
        LIST_PUSH(&scratch, &sections, (struct section){object->bytes, object->size});
    for (size_t i = 0; i < sections.count; i++)
        if (!read_nvidia(arena, object, sections.items[i], &code.architectures))
            split_corex(arena, sections.items[i], &code);
    if (code.parts.count && !agrees_with_wrappers(&scratch, object, code.parts.count))
        code.parts.count = 0;
    code.present |= code.architectures.count > 0;
    arena_release(&scratch);
    return code;
}
