#include "read/symbol.h"

#include "read/hash.h"
#include "read/image.h"
#include "read/version.h"

// A reference without a version takes the oldest one, whose index is this.
enum {
    OLDEST_VERSION = 2
};

bool symbol_is_export(const struct object *object, uint32_t symbol) {
    static const unsigned bindable = 1U << STT_NOTYPE | 1U << STT_OBJECT | 1U << STT_FUNC |
                                     1U << STT_COMMON | 1U << STT_TLS | 1U << STT_GNU_IFUNC;
    const Elf64_Sym *s = &object->symbols[symbol];
    unsigned type = ELF64_ST_TYPE(s->st_info), binding = ELF64_ST_BIND(s->st_info);
    unsigned visibility = ELF64_ST_VISIBILITY(s->st_other);
    return s->st_shndx != SHN_UNDEF && (bindable >> type & 1) &&
           (s->st_value || s->st_shndx == SHN_ABS || type == STT_TLS) &&
           (binding == STB_GLOBAL || binding == STB_WEAK || binding == STB_GNU_UNIQUE) &&
           (visibility == STV_DEFAULT || visibility == STV_PROTECTED);
}

bool symbol_is_import(const struct object *object, uint32_t symbol) {
    const Elf64_Sym *s = &object->symbols[symbol];
    return s->st_shndx == SHN_UNDEF && ELF64_ST_BIND(s->st_info) != STB_LOCAL;
}

static unsigned version_word(const struct object *object, uint32_t symbol) {
    return object->symbol_versions ? object->symbol_versions[symbol] : VER_NDX_GLOBAL;
}

const struct version *symbol_version(const struct object *object, uint32_t symbol) {
    unsigned index = version_word(object, symbol) & VERSION_INDEX;
    bool named = index < object->version_count && object->versions[index].name;
    return named ? &object->versions[index] : NULL;
}

const char *symbol_version_name(const struct object *object, uint32_t symbol) {
    const struct version *version = symbol_version(object, symbol);
    return version ? version->name : NULL;
}

bool symbol_is_default(const struct object *object, uint32_t symbol) {
    return !(version_word(object, symbol) & VERSION_HIDDEN) || !symbol_version(object, symbol);
}

bool symbol_is_linker_made(const struct object *object, uint32_t symbol) {
    const char *name = symbol_name(object, symbol);
    if (object->symbols[symbol].st_shndx == SHN_ABS &&
        string_equal(name, symbol_version_name(object, symbol)))
        return true;
    return name[0] == '_' && name[1] != 'Z' &&
           string_among(name, "_init _fini _edata _end __bss_start __bss_start__ __bss_end__ "
                              "_bss_end__ __end__");
}

const char *symbol_type(const struct object *object, uint32_t symbol) {
    switch (ELF64_ST_TYPE(object->symbols[symbol].st_info)) {
    case STT_FUNC:
        return "function";
    case STT_GNU_IFUNC:
        return "ifunc";
    case STT_TLS:
        return "tls";
    case STT_NOTYPE:
        return "notype";
    default:
        return "object";
    }
}

const char *symbol_binding(const struct object *object, uint32_t symbol) {
    unsigned binding = ELF64_ST_BIND(object->symbols[symbol].st_info);
    return binding == STB_WEAK ? "weak" : binding == STB_GNU_UNIQUE ? "unique" : "global";
}

static bool exports_name(const struct object *object, uint32_t symbol, const char *name) {
    return symbol_is_export(object, symbol) && strcmp(symbol_name(object, symbol), name) == 0;
}

static bool serves_version(const struct object *object, uint32_t symbol,
                           const struct version *wanted) {
    const char *offered = symbol_version_name(object, symbol);
    if (offered)
        return strcmp(offered, wanted->name) == 0;
    return !object->symbol_versions ||
           (!wanted->hidden && !(version_word(object, symbol) & VERSION_HIDDEN));
}

uint32_t symbol_resolve(const struct object *object, const char *name, uint32_t hash,
                        const struct version *version) {
    uint32_t newer = 0, newer_count = 0;
    for (uint32_t s = hash_first(object, name, hash); s; s = hash_next(object, s, hash)) {
        if (!exports_name(object, s, name))
            continue;
        unsigned word = version_word(object, s);
        if (version ? serves_version(object, s, version) : (word & VERSION_INDEX) <= OLDEST_VERSION)
            return s;
        if (!version && !(word & VERSION_HIDDEN) && newer_count++ == 0)
            newer = s;
    }
    return newer_count == 1 ? newer : 0;
}

uint32_t symbol_next_named(const struct object *object, const char *name, uint32_t after) {
    uint32_t hash = hash_of_name(name);
    uint32_t s = after ? hash_next(object, after, hash) : hash_first(object, name, hash);
    while (s && !exports_name(object, s, name))
        s = hash_next(object, s, hash);
    return s;
}

uint32_t symbol_find(const struct object *object, const char *name, const char *version) {
    for (uint32_t s = 0; (s = symbol_next_named(object, name, s));)
        if (version ? string_equal(version, symbol_version_name(object, s))
                    : symbol_is_default(object, s))
            return s;
    return 0;
}

bool symbol_is_findable(const struct object *object, uint32_t symbol) {
    uint32_t found = 0;
    do
        found = symbol_next_named(object, symbol_name(object, symbol), found);
    while (found && found != symbol);
    return found != 0;
}

uint32_t symbol_find_import(const struct object *object, const char *prefix) {
    for (uint32_t s = 1; s < object->imports_end; s++)
        if (symbol_is_import(object, s) && string_starts(symbol_name(object, s), prefix))
            return s;
    return 0;
}

const unsigned char *symbol_content(const struct object *object, uint32_t symbol, size_t *left) {
    return image_at(object, object->symbols[symbol].st_value, left);
}
