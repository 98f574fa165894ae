#include "read/hash.h"

#include "read/image.h"

static bool refuse_table(struct object *object) {
    return image_refuse(object, "corrupt", "has a damaged symbol hash table");
}

static bool refuse_long_chain(struct object *object) {
    return image_refuse(object, "corrupt",
                        "has a hash chain that loops or passes the limit of %d symbols",
                        OBJECT_MAX_CHAIN);
}

static const uint64_t *read_bloom(const struct object *object, uint64_t address, uint32_t count) {
    if (object->machine.wide)
        return image_table(object, address, count, ELF_T_XWORD);
    const uint32_t *narrow = image_table(object, address, count, ELF_T_WORD);
    uint64_t *wide = narrow ? ARENA_NEW(object->arena, uint64_t, count) : NULL;
    for (uint32_t i = 0; wide && i < count; i++)
        wide[i] = narrow[i];
    return wide;
}

// The chain that starts last ends with the last symbol.
static bool read_gnu_chain(struct object *object, uint64_t address) {
    struct hash_table *table = &object->hash;
    uint32_t last = 0, lowest = UINT32_MAX;
    for (uint32_t i = 0; i < table->bucket_count; i++) {
        last = table->buckets[i] > last ? table->buckets[i] : last;
        lowest = table->buckets[i] - 1 < lowest ? table->buckets[i] - 1 : lowest;
    }
    if (!last)
        return true;
    if (lowest + 1 < table->first)
        return refuse_table(object);
    size_t left = 0, count = last - table->first;
    const unsigned char *bytes = image_at(object, address, &left);
    while (count < left / 4 && !(image_integer(object, bytes + 4 * count, 4) & 1))
        count++;
    if (++count > left / 4 || count > UINT32_MAX - table->first)
        return refuse_table(object);
    table->chain = image_convert(object, bytes, count, ELF_T_WORD);
    table->end = table->first + (uint32_t)count;
    for (size_t start = 0; count - start > OBJECT_MAX_CHAIN;) {
        size_t end = start + OBJECT_MAX_CHAIN;
        while (end > start && !(table->chain[end - 1] & 1))
            end--;
        if (end == start)
            return refuse_long_chain(object);
        start = end;
    }
    return true;
}

static bool read_gnu_table(struct object *object, uint64_t address) {
    const uint32_t *header = image_table(object, address, 4, ELF_T_WORD);
    if (!header || !header[2] || (header[2] & (header[2] - 1)))
        return refuse_table(object);
    uint64_t buckets = address + 16 + (uint64_t)header[2] * (object->machine.wide ? 8 : 4);
    object->hash = (struct hash_table){
        .gnu = true,
        .bucket_count = header[0],
        .buckets = image_table(object, buckets, header[0], ELF_T_WORD),
        .first = header[1],
        .end = header[1],
        .bloom = read_bloom(object, address + 16, header[2]),
        .bloom_count = header[2],
        .bloom_shift = header[3] & 31,
    };
    if (!object->hash.buckets || !object->hash.bloom)
        return refuse_table(object);
    return read_gnu_chain(object, buckets + 4 * (uint64_t)header[0]);
}

size_t hash_sysv_word(struct machine machine) {
    return machine.wide && (machine.number == EM_S390 || machine.number == EM_ALPHA) ? 8 : 4;
}

static const uint32_t *read_sysv_words(const struct object *object, uint64_t address,
                                       uint64_t count) {
    if (hash_sysv_word(object->machine) == 4)
        return image_table(object, address, count, ELF_T_WORD);
    const uint64_t *wide = image_table(object, address, count, ELF_T_XWORD);
    uint32_t *narrow = wide ? ARENA_NEW(object->arena, uint32_t, count) : NULL;
    for (uint64_t i = 0; narrow && i < count; i++)
        narrow[i] = (uint32_t)wide[i];
    return narrow;
}

static bool read_sysv_table(struct object *object, uint64_t address) {
    const uint32_t *words = read_sysv_words(object, address, 2);
    if (words)
        words = read_sysv_words(object, address, 2 + (uint64_t)words[0] + words[1]);
    if (!words)
        return refuse_table(object);
    struct hash_table table = {.bucket_count = words[0],
                               .buckets = words + 2,
                               .chain = words + 2 + words[0],
                               .end = words[1]};
    size_t visited = 0;
    for (uint32_t i = 0; i < table.bucket_count; i++) {
        size_t length = 0;
        for (uint32_t symbol = table.buckets[i]; symbol; symbol = table.chain[symbol]) {
            if (symbol >= table.end || ++visited > table.end)
                return refuse_table(object);
            if (++length > OBJECT_MAX_CHAIN)
                return refuse_long_chain(object);
        }
    }
    object->hash = table;
    return true;
}

bool hash_read(struct object *object, uint64_t gnu_address, uint64_t sysv_address) {
    if (gnu_address)
        return read_gnu_table(object, gnu_address);
    return !sysv_address || read_sysv_table(object, sysv_address);
}

// h = 33 h + c, four characters a step to shorten the chain of dependent multiplications.
uint32_t hash_of_name(const char *name) {
    const unsigned char *c = (const unsigned char *)name;
    uint32_t hash = 5381;
    size_t left = strlen(name);
    for (; left >= 4; left -= 4, c += 4)
        hash = hash * (33U * 33 * 33 * 33) + (((c[0] * 33U + c[1]) * 33 + c[2]) * 33 + c[3]);
    for (; left; left--)
        hash = hash * 33 + *c++;
    return hash;
}

static uint32_t gnu_match_from(const struct hash_table *table, uint32_t symbol, uint32_t hash) {
    for (;; symbol++) {
        uint32_t stored = table->chain[symbol - table->first];
        if ((stored ^ hash) >> 1 == 0)
            return symbol;
        if (stored & 1)
            return 0;
    }
}

uint32_t hash_first(const struct object *object, const char *name, uint32_t hash) {
    const struct hash_table *table = &object->hash;
    if (!table->bucket_count)
        return 0;
    if (!table->gnu)
        return table->buckets[elf_hash(name) % table->bucket_count];
    unsigned log_bits = object->machine.wide ? 6 : 5, bit_mask = (1U << log_bits) - 1;
    uint64_t word = table->bloom[(hash >> log_bits) & (table->bloom_count - 1)];
    if (!(word >> (hash & bit_mask) & word >> ((hash >> table->bloom_shift) & bit_mask) & 1))
        return 0;
    uint32_t symbol = table->buckets[hash % table->bucket_count];
    return symbol ? gnu_match_from(table, symbol, hash) : 0;
}

uint32_t hash_next(const struct object *object, uint32_t symbol, uint32_t hash) {
    const struct hash_table *table = &object->hash;
    uint32_t stored = table->chain[symbol - table->first];
    if (!table->gnu)
        return stored;
    return stored & 1 ? 0 : gnu_match_from(table, symbol + 1, hash);
}
