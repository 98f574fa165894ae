#include "plan/core/table.h"

#include "common/map.h"
#include "common/path.h"
#include "plan/core/candidate_line.h"

// A `group` line, which may name operators that come later.
struct group_line {
    size_t line;
    struct strings names, followers;
    const char *label;
};

// The maps lead from a name to what the table holds, as that may still be changed.
struct parser {
    struct arena *arena;
    struct table table;
    size_t line;
    struct map providers, tiers, operators, ids;
    struct table_operator *op; // the one whose candidates are being read
    struct {
        LIST_OF(struct group_line);
    } groups;
};

#define COMPLAINT(parser, ...) arena_printf((parser)->arena, __VA_ARGS__)

static struct table_provider *add_provider(struct parser *parser, const char *name) {
    struct table_provider *provider = ARENA_NEW(parser->arena, struct table_provider, 1);
    *provider = (struct table_provider){name, parser->table.providers.count, .memory = "any"};
    LIST_PUSH(parser->arena, &parser->table.providers, provider);
    return provider;
}

static const char *parse_provider(struct parser *parser, const struct strings *words) {
    if (words->count < 3 || !is_identifier(words->items[1]) ||
        !string_among(words->items[2], "cpu cuda any"))
        return "expected `provider NAME cpu|cuda|any [needs=WHAT] [TRAIT...]`";
    if (parser->op)
        return "providers are declared before the first operator";
    struct table_provider *provider = add_provider(parser, words->items[1]);
    if (map_add(parser->arena, &parser->providers, provider->name, provider) != provider)
        return COMPLAINT(parser, "the provider %s is declared twice", provider->name);
    provider->memory = words->items[2];
    for (size_t i = 3; i < words->count; i++) {
        const char *word = words->items[i];
        if (string_starts(word, "needs=") && is_identifier(word + strlen("needs=")))
            provider->needs = word + strlen("needs=");
        else if (!string_among(word, "probed fallback composed reference"))
            return COMPLAINT(
                parser, "`%s` is not needs=WHAT, probed, fallback, composed or reference", word);
        provider->probed |= string_equal(word, "probed");
        provider->fallback |= string_equal(word, "fallback");
        provider->composed |= string_equal(word, "composed");
        provider->reference |= string_equal(word, "reference");
    }
    return NULL;
}

static bool are_identifiers(const struct strings *words, size_t from) {
    while (from < words->count && is_identifier(words->items[from]))
        from++;
    return from >= words->count;
}

static const char *parse_tier(struct parser *parser, const struct strings *words) {
    if (words->count != 3 || !are_identifiers(words, 1))
        return "expected `tier NAME VERSION_NODE`";
    if (parser->op)
        return "tiers are declared before the first operator";
    struct table_tier *tier = ARENA_NEW(parser->arena, struct table_tier, 1);
    *tier = (struct table_tier){words->items[1], words->items[2], parser->table.tiers.count};
    LIST_PUSH(parser->arena, &parser->table.tiers, tier);
    if (map_add(parser->arena, &parser->tiers, tier->name, tier) != tier)
        return COMPLAINT(parser, "the tier %s is declared twice", tier->name);
    return NULL;
}

static const char *parse_export(struct parser *parser, const struct strings *words) {
    const struct table_tier *tier =
        words->count > 3 ? map_get(&parser->tiers, words->items[1]) : NULL;
    if (!tier || !are_identifiers(words, 1))
        return "expected `export TIER VERSION_NODE FUNCTION...`, after that tier's line";
    for (size_t i = 3; i < words->count; i++)
        LIST_PUSH(parser->arena, &parser->table.exports,
                  (struct table_export){words->items[i], words->items[2], tier});
    return NULL;
}

static const char *parse_group(struct parser *parser, const char *line) {
    struct strings halves = strings_split(parser->arena, line, "|");
    struct strings words = strings_words(parser->arena, halves.items[0], " ");
    struct group_line group = {
        parser->line, .label = halves.count > 1 ? string_trim(parser->arena, halves.items[1]) : ""};
    for (size_t i = 0; i < words.count; i++) {
        bool follows = *words.items[i] == '+';
        strings_add(parser->arena, follows ? &group.followers : &group.names,
                    words.items[i] + follows);
    }
    if (group.names.count < 2 || halves.count > 2)
        return "expected `group OPERATOR OPERATOR... [+FOLLOWER...] [| what to call them]`";
    LIST_PUSH(parser->arena, &parser->groups, group);
    return NULL;
}

// Names that differ only in case would be forced by one variable.
static struct table_operator *find_operator(struct parser *parser, const char *name) {
    return map_get(&parser->operators, string_upper(parser->arena, name));
}

static const char *parse_operator(struct parser *parser, const char *name, const char *rest) {
    if (parser->op && parser->op->candidates.count == 0)
        return COMPLAINT(parser, "%s, above, has no candidate", parser->op->name);
    if (find_operator(parser, name))
        return COMPLAINT(parser, "%s is listed twice", name);
    struct table_operator *op = parser->op = ARENA_NEW(parser->arena, struct table_operator, 1);
    *op = (struct table_operator){parser->table.operators.count, name,
                                  .traits = strings_words(parser->arena, rest, " ")};
    LIST_PUSH(parser->arena, &parser->table.operators, op);
    map_add(parser->arena, &parser->operators, string_upper(parser->arena, name), op);
    if (!are_identifiers(&op->traits, 0))
        return "only a tier and traits may follow the colon; each candidate has a line of its own";
    if (parser->table.tiers.count == 0)
        return NULL;
    op->tier = op->traits.count > 0 ? map_get(&parser->tiers, op->traits.items[0]) : NULL;
    if (!op->tier)
        return COMPLAINT(parser, "%s needs one of the declared tiers after its colon", name);
    op->traits = (struct strings){op->traits.items + 1, op->traits.count - 1, 0};
    return NULL;
}

static const char *place_under_provider(struct parser *parser, struct table_candidate *candidate) {
    struct arena *arena = parser->arena;
    const char *folder = arena_copy(arena, candidate->name, strcspn(candidate->name, "/"));
    const struct table_provider *provider = map_get(&parser->providers, folder);
    const struct table_candidates *earlier = &parser->op->candidates;
    if (!provider || !strchr(candidate->name, '/'))
        return COMPLAINT(parser, "%s is in no provider's folder; a `provider` line declares one",
                         candidate->source);
    if (earlier->count > 0 && earlier->items[earlier->count - 1]->provider->rank > provider->rank)
        return COMPLAINT(parser, "%s outranks the provider of the line above; move this one up",
                         folder);
    if (provider->probed && !candidate->function)
        return COMPLAINT(parser, "%s is probed: write `source | return type | function(...)`",
                         folder);
    if (!provider->probed && candidate->function)
        return COMPLAINT(
            parser, "nothing would probe this prototype, as %s is not declared `probed`", folder);
    candidate->provider = provider;
    candidate->id = string_replace(arena, candidate->name, "/", "_");
    if (!is_identifier(candidate->id) ||
        map_add(arena, &parser->ids, candidate->id, candidate) != candidate)
        return COMPLAINT(parser, "%s must be an identifier that no other source gives",
                         candidate->id);
    return NULL;
}

static const char *parse_candidate(struct parser *parser, const char *line) {
    struct table_candidate *candidate = ARENA_NEW(parser->arena, struct table_candidate, 1);
    size_t index = parser->table.candidates.count;
    *candidate = (struct table_candidate){index, .op = parser->op, .line = parser->line,
                                          .id = arena_printf(parser->arena, "candidate%zu", index)};
    const char *error = candidate_line_parse(parser->arena, line, candidate);
    if (!error && parser->table.providers.count > 0)
        error = place_under_provider(parser, candidate);
    LIST_PUSH(parser->arena, &parser->op->candidates, candidate);
    LIST_PUSH(parser->arena, &parser->table.candidates, candidate);
    return error;
}

static const char *parse_line(struct parser *parser, const char *line, bool is_indented) {
    struct strings words = strings_words(parser->arena, line, " ");
    const char *name = arena_copy(parser->arena, line, strspn(line, IDENTIFIER_CHARACTERS));
    const char *rest = string_trim(parser->arena, line + strlen(name));
    if (is_identifier(name) && *rest == ':')
        return parse_operator(parser, name, rest + 1);
    if (string_equal(words.items[0], "provider"))
        return parse_provider(parser, &words);
    if (string_equal(words.items[0], "tier"))
        return parse_tier(parser, &words);
    if (string_equal(words.items[0], "export"))
        return parse_export(parser, &words);
    // Tables that users have stored may say `pair`.
    if (string_among(words.items[0], "group pair"))
        return parse_group(parser, rest);
    if (parser->op && is_indented)
        return parse_candidate(parser, line);
    return "expected `name:`, a candidate indented under that, or a provider, tier, export or "
           "group";
}

static const char *parse_lines(struct parser *parser, const char *text) {
    struct arena *arena = parser->arena;
    struct strings lines = strings_split(arena, string_replace(arena, text, "\t", " "), "\n");
    size_t used = 0;
    for (size_t i = 0; i < lines.count; i++) {
        const char *whole = lines.items[i], *comment = strstr(whole, " #");
        const char *line = string_trim(
            arena, comment ? arena_copy(arena, whole, (size_t)(comment - whole)) : whole);
        if (!*line || *line == '#')
            continue;
        parser->line = i + 1;
        if (++used > TABLE_MAX_LINES)
            return COMPLAINT(parser, "a table has at most %d lines", TABLE_MAX_LINES);
        const char *error = parse_line(parser, line, *whole == ' ');
        if (error)
            return error;
    }
    if (!parser->op)
        return "it lists nothing: write `name:`, and that name's candidates under it";
    return parser->op->candidates.count > 0
               ? NULL
               : COMPLAINT(parser, "%s has no candidate", parser->op->name);
}

static void join_group(struct parser *parser, struct table_group *group, const char *name) {
    struct table_operator *op = find_operator(parser, name);
    if (op->group != group)
        LIST_PUSH(parser->arena, &group->members, op);
    op->group = group;
}

// Lines that share an operator make one group.
static const char *resolve_group(struct parser *parser, const struct group_line *line,
                                 size_t number) {
    struct table_group *group = ARENA_NEW(parser->arena, struct table_group, 1);
    *group = (struct table_group){number, .label = line->label};
    parser->line = line->line;
    for (size_t i = 0; i < line->names.count; i++) {
        const struct table_operator *op = find_operator(parser, line->names.items[i]);
        if (!op)
            return COMPLAINT(parser, "the group names %s, which the table does not list",
                             line->names.items[i]);
        const struct table_group *earlier = op->group == group ? NULL : op->group;
        for (size_t j = 0; earlier && j < earlier->members.count; j++)
            join_group(parser, group, earlier->members.items[j]->name);
        join_group(parser, group, op->name);
    }
    struct strings names = {0};
    for (size_t i = 0; i < group->members.count; i++)
        strings_add(parser->arena, &names, group->members.items[i]->name);
    if (!*group->label)
        group->label = strings_join(parser->arena, &names, " and ");
    return NULL;
}

// Once all groups are whole.
static const char *resolve_followers(struct parser *parser, const struct group_line *line) {
    parser->line = line->line;
    for (size_t i = 0; i < line->followers.count; i++) {
        struct table_operator *op = find_operator(parser, line->followers.items[i]);
        if (!op || op->group || op->follows)
            return COMPLAINT(parser, "+%s must be listed in the table, and named by no other group",
                             line->followers.items[i]);
        op->follows = find_operator(parser, line->names.items[0])->group;
    }
    return NULL;
}

// Without `provider` lines, each source stands alone; in a group, its folder is its provider.
static const char *imply_providers(struct parser *parser) {
    for (size_t i = 0; i < parser->table.candidates.count; i++) {
        struct table_candidate *candidate =
            (struct table_candidate *)parser->table.candidates.items[i];
        if (!candidate->op->group && !candidate->op->follows) {
            candidate->provider = add_provider(parser, candidate->source);
            continue;
        }
        const char *folder = path_folder(parser->arena, candidate->source);
        parser->line = candidate->line;
        if (string_equal(folder, "."))
            return "a group's sources are matched by their folders, and this one has none";
        if (!map_get(&parser->providers, folder))
            map_add(parser->arena, &parser->providers, folder, add_provider(parser, folder));
        candidate->provider = map_get(&parser->providers, folder);
    }
    return NULL;
}

struct table table_parse(struct arena *arena, const char *text) {
    struct parser parser = {.arena = arena, .line = 1};
    const char *error = parse_lines(&parser, text);
    for (size_t i = 0; !error && i < parser.groups.count; i++)
        error = resolve_group(&parser, &parser.groups.items[i], i + 1);
    for (size_t i = 0; !error && i < parser.groups.count; i++)
        error = resolve_followers(&parser, &parser.groups.items[i]);
    if (!error && parser.table.providers.count == 0)
        error = imply_providers(&parser);
    if (error)
        return (struct table){.error = arena_printf(arena, "line %zu: %s", parser.line, error)};
    return parser.table;
}
