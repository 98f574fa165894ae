// What the library exports: the linker's version script, and the manifest that checks the result.
#include "plan/write/write.h"

// The operators, and then the other functions.
static struct table_exports exports_of(struct arena *arena, const struct table *table) {
    struct table_exports all = {0};
    for (size_t i = 0; i < table->operators.count; i++) {
        const struct table_operator *op = table->operators.items[i];
        if (op->tier)
            LIST_PUSH(arena, &all,
                      (struct table_export){arena_printf(arena, "ixb_%s", op->name), op->tier->node,
                                            op->tier});
    }
    for (size_t i = 0; i < table->exports.count; i++)
        LIST_PUSH(arena, &all, table->exports.items[i]);
    return all;
}

void write_export_map(struct text *out, const struct table *table) {
    struct table_exports all = exports_of(out->arena, table);
    struct strings nodes = {0};
    for (size_t i = 0; i < table->tiers.count; i++)
        strings_add_once(out->arena, &nodes, table->tiers.items[i]->node);
    for (size_t i = 0; i < all.count; i++)
        strings_add_once(out->arena, &nodes, all.items[i].node);
    text_add(out, "/* Generated from candidates.txt. */\n");
    for (size_t node = 0; node < nodes.count; node++) {
        const char *label = "  global:\n";
        text_printf(out, "%s {\n", nodes.items[node]);
        for (size_t i = 0; i < all.count; i++) {
            if (!string_equal(all.items[i].node, nodes.items[node]))
                continue;
            text_printf(out, "%s    %s;\n", label, all.items[i].name);
            label = "";
        }
        if (node == 0)
            text_add(out, "  local:\n    *;\n};\n");
        else
            text_printf(out, "} %s;\n", nodes.items[node - 1]);
    }
}

void write_manifest(struct text *out, const struct table *table) {
    struct table_exports all = exports_of(out->arena, table);
    text_add(out, "# What libixbridge.so exports. A tier includes those above it.\n");
    for (size_t tier = 0; tier < table->tiers.count; tier++) {
        text_printf(out, "\n[%s]\n", table->tiers.items[tier]->name);
        for (size_t i = 0; i < all.count; i++)
            if (all.items[i].tier == table->tiers.items[tier])
                text_printf(out, "%s\n", all.items[i].name);
    }
    text_add(out, "\n# Nothing else.\n!*\n");
}
