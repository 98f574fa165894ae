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

enum {
    LANES = 16,
    CASE_BIT = 0x20,
    STRETCH = 16 << 10 // of the table, which stays in the cache for all the runs
};

typedef unsigned char lanes __attribute__((vector_size(LANES)));

// Three of a run's letters, which are compared at many places at once before the whole run is.
struct probe_letters {
    const char *run;
    size_t length;
    lanes first, middle, last;
};

static bool is_run_character(char c) {
    return isalpha((unsigned char)c) || c == '_';
}

// Digits end a run, as the demangler puts its own words next to them.
const char *sieve_best_run(struct arena *arena, const char *text) {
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

static lanes folded_at(const char *text) {
    lanes bytes;
    memcpy(&bytes, text, sizeof bytes);
    return bytes | CASE_BIT;
}

static lanes in_all_lanes(char c) {
    return (lanes){0} + (unsigned char)(c | CASE_BIT);
}

static struct probe_letters letters_of(const char *run) {
    size_t length = strlen(run);
    return (struct probe_letters){run, length, in_all_lanes(run[0]), in_all_lanes(run[length / 2]),
                                  in_all_lanes(run[length - 1])};
}

// Linkers let a name be the tail of another, so every start before a hit passes.
static void mark_if_hit(const struct probe_letters *letters, const char *table, size_t size,
                        size_t at, uint64_t *passed) {
    if (letters->length > size - at || strncasecmp(table + at, letters->run, letters->length) != 0)
        return;
    for (size_t start = at + 1;
         start-- > 0 && table[start] && !(passed[start / 64] >> start % 64 & 1);)
        passed[start / 64] |= UINT64_C(1) << start % 64;
}

static void sift(const struct probe_letters *letters, const char *table, size_t size, size_t from,
                 size_t to, uint64_t *passed) {
    const struct probe_letters own = *letters;
    size_t at = from;
    for (; at + LANES <= to && at + LANES + own.length <= size; at += LANES) {
        const char *text = table + at;
        lanes hits = (lanes)((folded_at(text) == own.first) &
                             (folded_at(text + own.length / 2) == own.middle) &
                             (folded_at(text + own.length - 1) == own.last));
        uint64_t halves[2];
        memcpy(halves, &hits, sizeof halves);
        for (size_t lane = 0; (halves[0] | halves[1]) && lane < LANES; lane++)
            if (hits[lane])
                mark_if_hit(letters, table, size, at + lane, passed);
    }
    for (; at < to; at++)
        mark_if_hit(letters, table, size, at, passed);
}

struct sieve sieve_of_runs(struct arena *arena, const struct strings *runs, const char *table,
                           size_t size) {
    if (!runs->count || strings_contain(runs, ""))
        return (struct sieve){0};
    uint64_t *passed = ARENA_NEW(arena, uint64_t, size / 64 + 1);
    for (size_t from = 0; from < size; from += STRETCH) {
        for (size_t i = 0; i < runs->count; i++) {
            struct probe_letters letters = letters_of(runs->items[i]);
            sift(&letters, table, size, from, size - from < STRETCH ? size : from + STRETCH,
                 passed);
        }
    }
    return (struct sieve){passed, size};
}

struct sieve sieve_run(struct arena *arena, const struct strings *texts, const char *table,
                       size_t size) {
    struct strings runs = {0};
    for (size_t i = 0; i < texts->count; i++)
        strings_add(arena, &runs, sieve_best_run(arena, texts->items[i]));
    return sieve_of_runs(arena, &runs, table, size);
}
