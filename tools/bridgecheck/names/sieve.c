#include "names/sieve.h"

#include <ctype.h>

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
    RUN_BITS = 64 / RUNS_PER_GROUP,
    LANES = 4,
    STRETCH = 128
};

struct automaton {
    uint64_t positions[256]; // for each byte, where in the runs it stands
    uint64_t starts, ends;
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
static void add_run(struct automaton *automaton, size_t slot, const char *run) {
    size_t length = strlen(run);
    run += length > RUN_BITS ? length - RUN_BITS : 0;
    uint64_t bit = UINT64_C(1) << (slot * RUN_BITS);
    automaton->starts |= bit;
    for (; *run; run++, bit <<= 1) {
        automaton->positions[tolower((unsigned char)*run)] |= bit;
        automaton->positions[toupper((unsigned char)*run)] |= bit;
        automaton->ends |= run[1] ? 0 : bit;
    }
}

static uint64_t next_state(const struct automaton *automaton, uint64_t state, char c) {
    return (state << 1 | automaton->starts) & automaton->positions[(unsigned char)c];
}

// Linkers let a name be the tail of another, so every start before a hit passes.
static void mark_hits(const struct automaton *automaton, const char *table, size_t from, size_t to,
                      uint64_t *passed) {
    uint64_t state = 0;
    for (size_t at = from < RUN_BITS ? 0 : from - RUN_BITS; at < to; at++) {
        state = next_state(automaton, state, table[at]);
        if (!(state & automaton->ends))
            continue;
        for (size_t start = at + 1;
             start-- > 0 && table[start] && !(passed[start / 64] >> start % 64 & 1);)
            passed[start / 64] |= UINT64_C(1) << start % 64;
    }
}

// One state depends on the last, so four stretches are run side by side to keep the processor busy.
static void sift(const struct automaton *automaton, const char *table, size_t size,
                 uint64_t *passed) {
    size_t at = size < RUN_BITS ? size : RUN_BITS;
    mark_hits(automaton, table, 0, at, passed);
    for (; size - at >= (size_t)LANES * STRETCH; at += (size_t)LANES * STRETCH) {
        uint64_t states[LANES] = {0}, seen[LANES] = {0};
        for (const char *c = table + at - RUN_BITS; c < table + at + STRETCH; c++) {
            seen[0] |= states[0] = next_state(automaton, states[0], c[0]);
            seen[1] |= states[1] = next_state(automaton, states[1], c[STRETCH]);
            seen[2] |= states[2] = next_state(automaton, states[2], c[(size_t)2 * STRETCH]);
            seen[3] |= states[3] = next_state(automaton, states[3], c[(size_t)3 * STRETCH]);
        }
        const uint64_t hits[LANES] = {seen[0], seen[1], seen[2], seen[3]};
        for (size_t lane = 0; lane < LANES; lane++)
            if (hits[lane] & automaton->ends)
                mark_hits(automaton, table, at + lane * STRETCH, at + (lane + 1) * STRETCH, passed);
    }
    mark_hits(automaton, table, at, size, passed);
}

struct sieve sieve_run(struct arena *arena, const struct strings *texts, const char *table,
                       size_t size) {
    uint64_t *passed = texts->count ? ARENA_NEW(arena, uint64_t, size / 64 + 1) : NULL;
    for (size_t first = 0; first < texts->count; first += RUNS_PER_GROUP) {
        struct automaton automaton = {0};
        for (size_t i = first; i < texts->count && i < first + RUNS_PER_GROUP; i++) {
            const char *run = best_run(arena, texts->items[i]);
            if (!*run)
                return (struct sieve){0};
            add_run(&automaton, i - first, run);
        }
        sift(&automaton, table, size, passed);
    }
    return (struct sieve){passed, size};
}
