// Checks the arguments of a call, and turns a variant's settings into commands.
#include "probe/pattern.h"
#include "probe/tool.h"
#include "probe/variants.h"

bool variants_has(const struct variants_call *call, const char *keyword) {
    return map_get(&call->given, keyword);
}

struct strings variants_words(const struct variants_call *call, const char *keyword) {
    const struct strings *words = map_get(&call->given, keyword);
    return words ? *words : (struct strings){0};
}

const char *variants_value(const struct variants_call *call, const char *keyword) {
    struct strings words = variants_words(call, keyword);
    return words.count ? words.items[words.count - 1] : "";
}

// A setting belongs to the VARIANT before it.
static void add_setting(struct job *job, struct variants_call *call, const char *keyword,
                        const char *word) {
    struct arena *arena = job->arena;
    size_t count = call->variants.count;
    struct variant *owner = count ? &call->variants.items[count - 1] : &call->common;
    if (string_equal(keyword, "VARIANT"))
        LIST_PUSH(arena, &call->variants, (struct variant){.name = word});
    else if (string_equal(keyword, "COMPILER"))
        strings_add(arena, &owner->compiler, word);
    else if (string_equal(keyword, "OPTIONS"))
        strings_add(arena, &owner->options, word);
    else if (string_equal(keyword, "LINK_OPTIONS"))
        strings_add(arena, &owner->link_options, word);
    else if (string_equal(keyword, "DEFINITIONS"))
        strings_add(arena, &owner->definitions,
                    string_starts(word, "-D") ? word : arena_printf(arena, "-D%s", word));
    else if (string_equal(keyword, "INCLUDE_DIRECTORIES"))
        strings_add(arena, &owner->includes,
                    arena_printf(arena, "-I%s", job_source_path(job, word)));
}

static bool has_plain_names(const struct strings *names) {
    for (size_t i = 0; i < names->count; i++)
        if (strchr(names->items[i], '\n') ||
            !pattern_matches(names->items[i], "^[A-Za-z0-9_][A-Za-z0-9_.+-]*$") ||
            strings_contain(&(struct strings){.items = names->items, .count = i}, names->items[i]))
            return false;
    return true;
}

static void check_variants_call(struct job *job, const struct variants_call *call) {
    struct strings names = variants_words(call, "VARIANT");
    bool refers = variants_has(call, "REFERENCE"), expects = variants_has(call, "EXPECT");
    const char *language = variants_value(call, "LANGUAGE");
    const char *timeout = variants_value(call, "TIMEOUT");
    if (!names.count)
        job_refuse(job, "give at least one VARIANT.");
    if (!has_plain_names(&names))
        job_refuse(job, "each VARIANT needs one plain name of its own, but they are: %s.",
                   strings_join(job->arena, &names, ";"));
    if (variants_has(call, "SOURCE") == variants_has(call, "CODE"))
        job_refuse(job, "give either SOURCE or CODE.");
    if (*language && !string_among(language, "C CXX"))
        job_refuse(job, "LANGUAGE is C or CXX; for another language, give its COMPILER.");
    if ((refers || expects) && !variants_has(call, "RUN"))
        job_refuse(job, "REFERENCE and EXPECT need RUN.");
    if (refers && expects)
        job_refuse(job, "give either REFERENCE or EXPECT.");
    if (refers && !strings_contain(&names, variants_value(call, "REFERENCE")))
        job_refuse(job, "the REFERENCE %s is not one of the variants.",
                   variants_value(call, "REFERENCE"));
    if (*timeout && !pattern_matches(timeout, "^([0-9]+\\.?|[0-9]*\\.[0-9]+)$"))
        job_refuse(job, "TIMEOUT is a number of seconds, not '%s'.", timeout);
}

struct variants_call variants_read(struct job *job) {
    struct arena *arena = job->arena;
    struct strings words = request_values(&job->request, "argument"), unknown = {0};
    struct variants_call call = {.variable = words.count ? words.items[0] : ""};
    struct strings switches = request_list(&job->request, "switches");
    struct strings values = request_list(&job->request, "values");
    struct strings lists = request_list(&job->request, "lists");
    const char *keyword = NULL;
    for (size_t i = 1; i < words.count; i++) {
        const char *word = words.items[i];
        if (strings_contain(&switches, word) || strings_contain(&values, word) ||
            strings_contain(&lists, word)) {
            map_add(arena, &call.given, word, ARENA_NEW(arena, struct strings, 1));
            keyword = strings_contain(&switches, word) ? NULL : word;
        } else if (keyword && strings_contain(&values, keyword)) {
            strings_add(arena, map_get(&call.given, keyword), word);
            keyword = NULL;
        } else if (keyword && *word) {
            strings_add(arena, map_get(&call.given, keyword), word);
            add_setting(job, &call, keyword, word);
        } else if (*word) {
            strings_add(arena, &unknown, word);
        }
    }
    if (unknown.count)
        job_refuse(job, "unknown arguments: %s.", strings_join(arena, &unknown, ";"));
    check_variants_call(job, &call);
    return call;
}

bool variants_use_project_compiler(const struct variants_call *call,
                                   const struct variant *variant) {
    return !variant->compiler.count && !call->common.compiler.count;
}

static void add_flags(struct arena *arena, struct strings *words, const struct variant *settings) {
    strings_add_all(arena, words, &settings->options);
    strings_add_all(arena, words, &settings->definitions);
    strings_add_all(arena, words, &settings->includes);
}

struct strings variant_commands(struct arena *arena, const struct variants_call *call,
                                const struct variant *variant, const char *source,
                                const struct project_commands *project) {
    bool of_project = variants_use_project_compiler(call, variant);
    bool links = variants_has(call, "LINK") || variants_has(call, "RUN");
    const struct strings *compiler = of_project                ? &project->compile
                                     : variant->compiler.count ? &variant->compiler
                                                               : &call->common.compiler;
    const char *spelled = strings_join(arena, compiler, " ");
    bool is_template = !of_project && (strstr(spelled, "<SOURCE>") || strstr(spelled, "<OUTPUT>"));
    struct strings words = tool_command(arena, compiler, ""), link_options = {0};
    add_flags(arena, &words, &call->common);
    add_flags(arena, &words, variant);
    strings_add_all(arena, &link_options, &call->common.link_options);
    strings_add_all(arena, &link_options, &variant->link_options);
    if (is_template) {
        strings_add_all(arena, &words, &link_options);
        for (size_t i = 0; i < words.count; i++)
            words.items[i] = string_replace(arena, words.items[i], "<SOURCE>", source);
        return words;
    }
    if (of_project || !links)
        strings_add(arena, &words, "-c");
    strings_add(arena, &words, source);
    if (!of_project || !links) {
        words = tool_command(arena, &words, "-o <OUTPUT>");
        if (links)
            strings_add_all(arena, &words, &link_options);
        return words;
    }
    struct strings inputs = tool_command(arena, &call->common.options, "");
    strings_add_all(arena, &inputs, &variant->options);
    strings_add(arena, &inputs, "variant.o");
    struct strings link = commands_link(arena, project, &inputs);
    words = tool_command(arena, &words, "-o variant.o " VARIANT_THEN);
    strings_add_all(arena, &words, &link);
    strings_add_all(arena, &words, &link_options);
    return tool_command(arena, &words, "-o <OUTPUT>");
}
