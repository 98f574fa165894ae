#include "names/sieve.h"
#include "support/unit.h"

static struct arena arena;

static void passes_exactly_the_names_with_the_run_wherever_it_lies(void **state) {
    (void)state;
    enum {
        SIZE = 1300,
        NAME = 50
    };
    const char *text = "SoftMax";
    for (size_t at = 0; at + strlen(text) < SIZE; at++) {
        char table[SIZE];
        for (size_t i = 0; i < SIZE; i++)
            table[i] = i % NAME == NAME - 1 ? '\0' : 'x';
        for (size_t i = 0; text[i]; i++)
            table[at + i] = "sOFTmAX"[i];
        struct sieve sieve = sieve_run(&arena, &(struct strings){&text, 1, 1}, table, SIZE);
        for (size_t start = 0; start < SIZE; start++)
            if (start <= at || start >= at + strlen(text))
                assert_int_equal(sieve_passes(sieve, start),
                                 strcasestr(table + start, text) != NULL);
    }
}

static void passes_all_for_a_text_that_the_demangler_could_write(void **state) {
    (void)state;
    const char *texts[] = {"std::string", "unsigned long", "tab", "10ul", "(*)"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_true(sieve_passes(sieve_run(&arena, &(struct strings){&texts[i], 1, 1}, "x", 2), 0));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(passes_exactly_the_names_with_the_run_wherever_it_lies),
        cmocka_unit_test(passes_all_for_a_text_that_the_demangler_could_write),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
