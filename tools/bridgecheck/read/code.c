#include "read/code.h"

#include "read/image.h"
#include "read/relocation.h"
#include "read/skeleton.h"
#include "read/symbol.h"

enum {
    RESOLVER_BYTES = 256, // how far a resolver of unknown or great size is read
    X86_CALL = 0xe8,
    X86_JUMP = 0xe9,
    X86_RIP_MASK = 0xc7, // of the ModRM byte
    X86_RIP_RELATIVE = 0x05,
    PLT_ENTRY_HEAD = 8
};

static bool is_relocated_slot(const struct object *object, uint64_t address) {
    for (struct relocation r = {0}; relocation_next(object, &r);)
        if (relocation_address(object, &r) == address)
            return true;
    return false;
}

// A PLT entry jumps through its slot, perhaps after endbr64 and a bnd prefix.
static bool is_plt_entry(const struct object *object, uint64_t address) {
    const unsigned char *code = image_table(object, address, PLT_ENTRY_HEAD, ELF_T_BYTE);
    if (code && memcmp(code, "\xf3\x0f\x1e\xfa", 4) == 0)
        code += code[4] == 0xf2 ? 5 : 4;
    return code && code[0] == 0xff && code[1] == 0x25;
}

// Tries every position as an x86-64 displacement. A chance hit on a slot is very unlikely.
static bool resolver_uses_slots(const struct object *object, uint32_t symbol) {
    size_t size = 0, stated = object->symbols[symbol].st_size;
    const unsigned char *code = symbol_content(object, symbol, &size);
    size = stated && stated < size ? stated : size;
    for (size_t at = 1; at + 4 <= size && at < RESOLVER_BYTES; at++) {
        int32_t displacement = (int32_t)image_integer(object, code + at, 4);
        uint64_t target = object->symbols[symbol].st_value + at + 4 + (uint64_t)displacement;
        if (code[at - 1] == X86_CALL || code[at - 1] == X86_JUMP
                ? is_plt_entry(object, target)
                : (code[at - 1] & X86_RIP_MASK) == X86_RIP_RELATIVE &&
                      is_relocated_slot(object, target))
            return true;
    }
    return false;
}

static uint16_t checksum_of_function(const struct object *object, uint32_t symbol) {
    size_t left = 0, size = object->symbols[symbol].st_size;
    if (!size || size > CODE_SHORT_FUNCTION)
        return 0;
    const unsigned char *code = symbol_content(object, symbol, &left);
    uint32_t hash = 0x811c9dc5;
    for (size_t i = 0; size <= left && i < size; i++)
        hash = (hash ^ code[i]) * 0x01000193;
    return size <= left ? (uint16_t)(hash % UINT16_MAX + 1) : 0;
}

uint16_t code_trait(const struct object *object, uint32_t symbol) {
    if (object->is_skeleton) {
        struct section traits = skeleton_section(object, SKELETON_TRAITS);
        return symbol < traits.size / 2
                   ? (uint16_t)image_integer(object, traits.bytes + 2 * (size_t)symbol, 2)
                   : 0;
    }
    unsigned type = ELF64_ST_TYPE(object->symbols[symbol].st_info);
    if (type == STT_GNU_IFUNC)
        return object->machine.number == EM_X86_64 && resolver_uses_slots(object, symbol);
    return type == STT_FUNC || type == STT_NOTYPE ? checksum_of_function(object, symbol) : 0;
}
