#include "doctor/table.h"

#include "doctor/embedded.h"
#include "doctor/rules.h"

enum {
    COLUMN_SIGNATURE = 2,
    COLUMN_NOTE
};

static struct table_row read_row(struct arena *arena, const char *op, const char *line) {
    struct strings columns = strings_split(arena, line, "|");
    struct table_row row = {.op = op, .provider = arena_copy(arena, line, strcspn(line, "/"))};
    if (columns.count > COLUMN_SIGNATURE) {
        row.signature = string_trim(arena, columns.items[COLUMN_SIGNATURE]);
        row.function = arena_copy(arena, row.signature, strcspn(row.signature, "("));
    }
    if (columns.count > COLUMN_NOTE) {
        const char *note = string_trim(arena, columns.items[COLUMN_NOTE]);
        row.unproven = string_starts(note, "unproven");
        row.partial = string_starts(note, "partial");
    }
    return row;
}

struct table table_read(struct arena *arena) {
    struct table table = {0};
    struct strings lines = strings_split(arena, doctor_candidates, "\n");
    const char *op = NULL;
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = string_trim(arena, lines.items[i]);
        if (!*line || *line == '#')
            continue;
        if (string_starts(line, "pair ")) {
            table.pair = doctor_words(arena, line + strlen("pair "), " ");
        } else if (string_ends(line, ":")) {
            op = arena_copy(arena, line, strlen(line) - 1);
            strings_add(arena, &table.ops, op);
        } else {
            LIST_PUSH(arena, &table.rows, read_row(arena, op, line));
        }
    }
    return table;
}
