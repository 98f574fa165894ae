#include "doctor/cards.h"

#include "common/child.h"
#include "common/path.h"
#include "doctor/rules.h"
#include "doctor/warning.h"

// ixsmi finds libixml.so only through the loader's path.
static const char *loader_path_with_sdk(struct arena *arena, const struct sdk *sdk) {
    struct strings folders = strings_words(arena, rule_environment("LD_LIBRARY_PATH"), ":");
    if (sdk->driver_dir)
        strings_add(arena, &folders, sdk->driver_dir);
    if (sdk->library_dir)
        strings_add(arena, &folders, sdk->library_dir);
    return arena_printf(arena, "LD_LIBRARY_PATH=%s", strings_join(arena, &folders, ":"));
}

static void read_ixsmi_table(struct report *report, struct cards *cards, const char *table) {
    struct arena *arena = report->arena;
    struct strings lines = strings_split(arena, table, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        const char *name =
            doctor_capture(arena, "\\| +[0-9]+ +Iluvatar +([-a-z0-9]+)", lines.items[i]);
        if (name)
            strings_add(arena, &cards->names, name);
    }
    cards->driver_version = doctor_capture(arena, "Driver Version: *([0-9][^ |]*)", table);
    if (doctor_capture(arena, "CUDA Version: *(N/A)", table))
        doctor_warn(report, "mismatch", "driver", "ixsmi gives the CUDA version as N/A",
                    "check that the SDK and the driver are of one version");
}

static void ask_ixsmi(struct report *report, struct cards *cards, const struct sdk *sdk,
                      double seconds) {
    struct arena *arena = report->arena;
    const char *tool = sdk->root ? rule_file(arena, sdk->root, "card_tool") : NULL;
    if (!tool)
        tool = path_of_program(arena, "ixsmi");
    if (!tool) {
        cards->why_none = "there is no ixsmi to name the card";
        cards->missing_part = "ixsmi";
        return;
    }
    struct child_request request = {.argv = (const char *const[]){tool, NULL}, .seconds = seconds};
    strings_add(arena, &request.environment, loader_path_with_sdk(arena, sdk));
    struct child_result result = child_run(arena, &request);
    if (!child_succeeded(&result)) {
        const char *last = child_last_line(arena, &result.errors);
        cards->why_none = arena_printf(arena, "%s failed: it %s%s%s", tool,
                                       child_describe(arena, &result), *last ? ": " : "", last);
        cards->missing_part = doctor_capture(arena, "loading shared libraries: ([^ :]+)", last);
        return;
    }
    read_ixsmi_table(report, cards, text_string(&result.output));
    if (cards->names.count == 0)
        cards->why_none = arena_printf(arena, "%s lists no card", tool);
}

// The words of the text, if all of them are architectures.
static struct strings ivcore_names(struct arena *arena, const char *text) {
    struct strings words = strings_words(arena, text, ";, \t\r\n"), names = {0};
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (!string_starts(word, "ivcore") || !doctor_capture(arena, "^ivcore([0-9]+)$", word))
            return (struct strings){0};
        strings_add_once(arena, &names, word);
    }
    return names;
}

static struct strings architectures_of_cards(struct arena *arena, const struct cards *cards,
                                             const char **why_none) {
    struct strings names = {0};
    *why_none = cards->why_none;
    for (size_t i = 0; i < cards->names.count; i++) {
        const char *model = doctor_capture(arena, "^(.*[^a-z])[a-z]*$", cards->names.items[i]);
        const char *name = model ? rule_lookup(arena, "cards", model) : NULL;
        if (!name) {
            *why_none = arena_printf(arena, "the architecture of the card %s is not known",
                                     cards->names.items[i]);
            return (struct strings){0};
        }
        strings_add_once(arena, &names, name);
    }
    return names;
}

// The user's choice, and the name of the variable that holds it.
static const char *chosen_architectures(struct arena *arena, const char *option,
                                        struct strings *names) {
    if (option && *option) {
        *names = ivcore_names(arena, option);
        return "--arch";
    }
    struct strings variables = rule_values(arena, "arch_variables");
    for (size_t i = 0; i < variables.count; i++) {
        *names = ivcore_names(arena, rule_environment(variables.items[i]));
        if (names->count > 0)
            return variables.items[i];
    }
    return NULL;
}

static const char *ask_for_architecture(struct arena *arena, const char *why) {
    struct strings known = rule_values(arena, "cards");
    for (size_t i = 0; i < known.count; i++) {
        struct strings pair = strings_split(arena, known.items[i], "=");
        known.items[i] = arena_printf(arena, "%s for %s", pair.items[1], pair.items[0]);
    }
    return arena_printf(arena, "No device architecture: %s. Set IXBRIDGE_ARCH (%s).", why,
                        strings_join(arena, &known, ", "));
}

struct cards cards_find(struct report *report, const struct doctor_request *request,
                        const struct sdk *sdk) {
    struct arena *arena = report->arena;
    struct cards cards = {0};
    ask_ixsmi(report, &cards, sdk, request->seconds);
    if (!sdk->root) {
        cards.reason = sdk->reason;
        return cards;
    }
    const char *why;
    struct strings present = architectures_of_cards(arena, &cards, &why);
    const char *source = chosen_architectures(arena, request->arch, &cards.architectures);
    if (!source)
        cards.architectures = present;
    else if (cards.architectures.count == 0)
        why = arena_printf(arena, "--arch is '%s', which CoreX does not take", request->arch);
    if (cards.architectures.count == 0) {
        cards.reason = ask_for_architecture(arena, why);
        return cards;
    }
    for (size_t i = 0; i < present.count; i++) {
        if (!strings_contain(&cards.architectures, present.items[i]))
            doctor_warn(report, "device-arch", "card",
                        arena_printf(arena, "a card here is %s, which %s leaves out",
                                     present.items[i], source),
                        "code for another architecture compiles, and then fails on the card; set "
                        "IXBRIDGE_ARCH");
    }
    return cards;
}
