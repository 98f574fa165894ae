#include "names/sieve.h"

#include <ctype.h>
#include <stdint.h>

// Every word that the demangler can print without taking it from the name.
static const char demangler_words[] =
    "std allocator basic_string string_view char_traits basic_istream basic_ostream "
    "basic_iostream anonymous namespace const volatile restrict noexcept throw transaction_safe "
    "unsigned signed bool boolean byte char wchar_t short int long __int __float _float double "
    "void decimal half bfloat decltype nullptr auto _complex _imaginary __vector _sat _accum "
    "_fract true false ull operator new delete sizeof alignof typeid co_await const_cast "
    "static_cast dynamic_cast reinterpret_cast this parm lambda unnamed type default arg literal "
    "abi clone vtable vtt construction typeinfo name fn for non virtual thunk to covariant return "
    "guard variable tls init wrapper function reference temporary hidden alias transaction java "
    "class resource jarray global constructors destructors keyed template parameter object "
    "typename initializer module friend requires _bitint tt";

// Shift-and matching of up to eight runs at once: each takes up to eight bits of one word.
enum {
    RUNS_PER_GROUP = 8,
    RUN_BITS = 64 / RUNS_PER_GROUP
};

struct sieve {
    uint64_t positions[256]; // for each byte, where in the runs it stands
    uint64_t starts, ends;
    const struct sieve *more;
};

static bool is_run_character(char c) {
    return isalpha((unsigned char)c) || c == '_';
}

// The longest run that must come from the mangled name. Digits end a run, as the demangler puts
// its own words next to them.
static const char *best_run(struct arena *arena, const char *text) {
    const char *best = "";
    for (size_t length = 0; *text; text += length ? length : 1) {
        for (length = 0; is_run_character(text[length]);)
            length++;
        const char *run = arena_copy(arena, text, length);
        if (length > strlen(best) && !strcasestr(demangler_words, run))
            best = run;
    }
    return best;
}

// The end of a long name tells more than its start, which a family of names shares.
static void add_run(struct sieve *sieve, size_t slot, const char *run) {
    size_t length = strlen(run);
    run += length > RUN_BITS ? length - RUN_BITS : 0;
    uint64_t bit = UINT64_C(1) << (slot * RUN_BITS);
    sieve->starts |= bit;
    for (; *run; run++, bit <<= 1) {
        sieve->positions[tolower((unsigned char)*run)] |= bit;
        sieve->positions[toupper((unsigned char)*run)] |= bit;
        sieve->ends |= run[1] ? 0 : bit;
    }
}

const struct sieve *sieve_build(struct arena *arena, const struct strings *texts) {
    struct sieve *sieve = NULL;
    for (size_t i = 0; i < texts->count; i++) {
        const char *run = best_run(arena, texts->items[i]);
        if (!*run)
            return NULL;
        if (i % RUNS_PER_GROUP == 0) {
            struct sieve *group = ARENA_NEW(arena, struct sieve, 1);
            group->more = sieve;
            sieve = group;
        }
        add_run(sieve, i % RUNS_PER_GROUP, run);
    }
    return sieve;
}

bool sieve_passes(const struct sieve *sieve, const char *name) {
    for (const struct sieve *group = sieve; group; group = group->more) {
        uint64_t state = 0, seen = 0;
        for (const unsigned char *c = (const unsigned char *)name; *c; c++) {
            state = (state << 1 | group->starts) & group->positions[*c];
            seen |= state;
        }
        if (seen & group->ends)
            return true;
    }
    return !sieve;
}
