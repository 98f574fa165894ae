#include "listing/listing.h"
#include "schema.h"
#include "show/show.h"

#include <stdlib.h>

struct tally {
    struct tally_row {
        const char *mnemonic;
        size_t count;
    } * rows; // the commonest first
    size_t count, total;
};

static int compare_tally_rows(const void *left, const void *right) {
    const struct tally_row *a = left;
    const struct tally_row *b = right;
    if (a->count != b->count)
        return a->count < b->count ? 1 : -1;
    return strcmp(a->mnemonic, b->mnemonic);
}

static struct tally tally_vectors(struct arena *arena, const struct function *function) {
    const struct strings *instructions = &function->instructions;
    struct tally tally = {ARENA_NEW(arena, struct tally_row, instructions->count + 1), 0, 0};
    for (size_t i = 0; i < instructions->count; i++) {
        const char *mnemonic = vector_mnemonic(arena, instructions->items[i], function->isa);
        if (!mnemonic)
            continue;
        size_t row = 0;
        while (row < tally.count && !string_equal(tally.rows[row].mnemonic, mnemonic))
            row++;
        tally.count += row == tally.count;
        tally.rows[row].mnemonic = mnemonic;
        tally.rows[row].count++;
        tally.total++;
    }
    qsort(tally.rows, tally.count, sizeof *tally.rows, compare_tally_rows);
    return tally;
}

static void show_function(struct arena *arena, const struct function *function) {
    struct terminal out = terminal_open(stdout);
    struct tally tally = tally_vectors(arena, function);
    terminal_printf(&out, STYLE_BOLD, "  %s (%s)\n", function->name, function->place);
    for (size_t i = 0; i < function->instructions.count; i++)
        terminal_printf(&out, STYLE_PLAIN, "      %s\n", function->instructions.items[i]);
    if (function->isa == ISA_UNKNOWN)
        printf("    all %zu instructions, since this set's vector ones are not known\n",
               tally.total);
    else
        printf("    vector instructions: %zu of %zu\n", tally.total, function->instructions.count);
    for (size_t i = 0; i < tally.count; i++)
        terminal_printf(&out, STYLE_PLAIN, "    %6zu %s\n", tally.rows[i].count,
                        tally.rows[i].mnemonic);
}

static void json_function(struct json *json, struct arena *arena, const struct function *function) {
    struct tally tally = tally_vectors(arena, function);
    json_begin_object(json, NULL);
    json_string(json, "name", function->name);
    json_string(json, "place", function->place);
    json_begin_object(json, function->isa == ISA_UNKNOWN ? "mnemonics" : "vector_mnemonics");
    for (size_t i = 0; i < tally.count; i++)
        json_integer(json, tally.rows[i].mnemonic, (long long)tally.rows[i].count);
    json_end_object(json);
    json_begin_array(json, "instructions");
    for (size_t i = 0; i < function->instructions.count; i++)
        json_string(json, NULL, function->instructions.items[i]);
    json_end_array(json);
    json_end_object(json);
}

static void json_listings(struct arena *arena, const struct listings *listings) {
    struct json json = schema_begin_document();
    json_begin_object(&json, "listings");
    for (size_t i = 0; i < listings->count; i++) {
        const struct listing *listing = &listings->items[i];
        json_begin_object(&json, listing->candidate->name);
        json_string(&json, "problem", listing->problem);
        json_begin_array(&json, "functions");
        for (size_t k = 0; k < listing->functions.count; k++)
            json_function(&json, arena, &listing->functions.items[k]);
        json_end_array(&json);
        json_end_object(&json);
    }
    json_end_object(&json);
    json_end_object(&json);
}

static void show_listing(struct arena *arena, const struct listing *listing) {
    struct terminal out = terminal_open(stdout);
    terminal_printf(&out, STYLE_BOLD, "%s\n", listing->candidate->name);
    for (size_t i = 0; i < listing->functions.count; i++)
        show_function(arena, &listing->functions.items[i]);
    if (listing->problem)
        terminal_printf(&out, STYLE_YELLOW, "  not listed: %s\n", listing->problem);
}

size_t show_listings(const struct trial *trial, const struct listings *listings) {
    size_t shown = 0;
    if (trial->options->json)
        json_listings(trial->arena, listings);
    for (size_t i = 0; i < listings->count; i++) {
        if (!trial->options->json)
            show_listing(trial->arena, &listings->items[i]);
        shown += listings->items[i].functions.count;
    }
    return shown;
}
