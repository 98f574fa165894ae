#include "read/relocation.h"

#include "read/image.h"

static void decode_info(const struct object *object, const unsigned char *entry,
                        struct relocation *relocation) {
    if (!object->machine.wide) {
        uint32_t info = (uint32_t)image_integer(object, entry + 4, 4);
        relocation->symbol = ELF32_R_SYM(info);
        relocation->type = ELF32_R_TYPE(info);
    } else if (object->machine.number == EM_MIPS) {
        // MIPS64 has a 32-bit symbol and then four single bytes, in either byte order.
        relocation->symbol = (uint32_t)image_integer(object, entry + 8, 4);
        relocation->type = entry[15];
    } else {
        uint64_t info = image_integer(object, entry + 8, 8);
        relocation->symbol = (uint32_t)ELF64_R_SYM(info);
        relocation->type = (uint32_t)ELF64_R_TYPE(info);
    }
}

bool relocation_next(const struct object *object, struct relocation *relocation) {
    for (; relocation->table < COUNT_OF(object->relocations); relocation->table++) {
        const struct relocation_table *table = &object->relocations[relocation->table];
        if (relocation->position < table->count) {
            decode_info(object, table->bytes + table->entry_size * relocation->position++,
                        relocation);
            return true;
        }
        relocation->position = 0;
    }
    return false;
}

uint64_t relocation_address(const struct object *object, const struct relocation *relocation) {
    const struct relocation_table *table = &object->relocations[relocation->table];
    return image_integer(object, table->bytes + table->entry_size * (relocation->position - 1),
                         object->machine.wide ? 8 : 4);
}

bool relocation_is_lazy(const struct object *object, const struct relocation *relocation) {
    return relocation->table == COUNT_OF(object->relocations) - 1 &&
           !(object->flags & DF_BIND_NOW) && !(object->flags_1 & DF_1_NOW);
}
