#include "doctor/show.h"

#include "common/path.h"
#include "doctor/driver.h"

enum {
    SHOWN_MATCHES = 12
};

struct page {
    struct arena *arena;
    const struct terminal *terminal;
    bool all;
};

static void line(const struct page *page, const char *label, enum style style, const char *format,
                 ...) PRINTF_LIKE(4, 5);

static void line(const struct page *page, const char *label, enum style style, const char *format,
                 ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *value = arena_vprintf(page->arena, format, arguments);
    va_end(arguments);
    terminal_printf(page->terminal, STYLE_PLAIN, "  %-14s", label);
    terminal_printf(page->terminal, style, "%s\n", value);
}

static void heading(const struct page *page, const char *title) {
    terminal_printf(page->terminal, STYLE_BOLD, "%s\n", title);
}

static void value_or_none(const struct page *page, const char *label, const char *value) {
    line(page, label, value ? STYLE_PLAIN : STYLE_YELLOW, "%s", value ? value : "none");
}

static const char *known(const char *version) {
    return version ? version : "version unknown";
}

static void text_of_roots(const struct page *page, const struct sdk *sdk) {
    if (sdk->root)
        line(page, "root", STYLE_PLAIN, "%s (%s)", sdk->root, known(sdk->version));
    else
        line(page, "not found", STYLE_RED, "%s", sdk->reason);
    for (size_t i = 0; i < sdk->roots.count; i++) {
        const struct sdk_root *root = &sdk->roots.items[i];
        if (root->fault && sdk->root)
            line(page, "passed over", STYLE_DIM, "%s %s", root->path, root->fault);
        else if (!root->fault && root->path != sdk->root)
            line(page, "also here", STYLE_DIM, "%s (%s)", root->path, known(root->version));
    }
}

static void text_of_corex(const struct page *page, const struct survey *survey) {
    const struct cards *cards = &survey->cards;
    const struct compilers *compilers = &survey->compilers;
    heading(page, "CoreX");
    text_of_roots(page, &survey->sdk);
    if (cards->names.count > 0)
        line(page, "cards", STYLE_PLAIN, "%s (driver %s)",
             strings_join(page->arena, &cards->names, ", "), known(cards->driver_version));
    else
        line(page, "cards", STYLE_YELLOW, "none: %s", cards->why_none);
    for (size_t i = 0; i < survey->missing_driver.count; i++)
        line(page, "not found", STYLE_YELLOW, "%s",
             driver_advice(page->arena, survey->missing_driver.items[i]));
    if (!survey->sdk.root)
        return;
    value_or_none(page, "architecture",
                  cards->reason ? NULL : strings_join(page->arena, &cards->architectures, ", "));
    value_or_none(page, "compiler", survey->sdk.compiler);
    if (compilers->device_version)
        line(page, "", STYLE_PLAIN, "%s", compilers->device_version);
    if (compilers->device_language)
        line(page, "", STYLE_PLAIN, "compiles a kernel with -x %s", compilers->device_language);
    value_or_none(page, "libcuinfer", survey->sdk.cuinfer);
}

static void text_of_package(const struct page *page, const char *name,
                            const struct package *package, const char *reason) {
    heading(page, name);
    if (package->root)
        line(page, "folder", STYLE_PLAIN, "%s (%s)", package->root, known(package->full_version));
    if (reason)
        line(page, package->root ? "unusable" : "not found", STYLE_RED, "%s", reason);
    if (package->imports)
        line(page, "import", STYLE_PLAIN, "works");
    else if (package->import_error)
        line(page, "import", STYLE_RED, "fails: %s", package->import_error);
    else if (package->root)
        line(page, "import", STYLE_YELLOW, "not tried, since torch does not import");
}

static void text_of_matches(const struct page *page, const char *label, const struct strings *names,
                            const struct strings *patterns) {
    size_t shown = page->all || names->count <= SHOWN_MATCHES ? names->count : SHOWN_MATCHES;
    if (names->count == 0)
        line(page, label, STYLE_PLAIN, "none match %s", strings_join(page->arena, patterns, ", "));
    for (size_t i = 0; i < shown; i++)
        line(page, i ? "" : label, STYLE_PLAIN, "%s", names->items[i]);
    if (shown < names->count)
        line(page, "", STYLE_DIM, "and %zu more (--all lists them)", names->count - shown);
}

static void text_of_torch(const struct page *page, const struct survey *survey) {
    const struct python *python = &survey->python;
    text_of_package(page, "torch", &python->torch, python->torch.problem);
    if (!python->torch.problem)
        line(page, "built with", STYLE_PLAIN, "_GLIBCXX_USE_CXX11_ABI=%s, %s, %s",
             python->torch_abi, python->torch_optional,
             python->torch_has_cuda ? "CUDA" : "no CUDA");
    if (python->torch.imports)
        text_of_matches(page, "torch.ops", &python->torch_ops, &survey->patterns);
}

static void text_of_symbols(const struct page *page, const struct prospects *prospects) {
    const char *label = "usable";
    for (size_t i = 0; i < prospects->table.candidates.count; i++) {
        const struct table_candidate *candidate = prospects->table.candidates.items[i];
        if (!candidate->function || !prospects->answers[i].usable)
            continue;
        line(page, label, STYLE_PLAIN, "%s%s", candidate->function,
             candidate->readings.count > 0 ? " (unproven)" : "");
        label = "";
    }
}

static void text_of_api(const struct page *page, const struct vendor *vendor) {
    size_t count = vendor->exports.count;
    line(page, "API", STYLE_PLAIN, "%s, in %s", vendor->api,
         path_name(vendor->linked.items[0].path));
    line(page, "", STYLE_PLAIN, "%zu function%s in %s%s", count, string_plural(count),
         vendor->api_namespace, page->all ? ":" : " (--all lists them)");
    for (size_t i = 0; page->all && i < count; i++)
        line(page, "", STYLE_PLAIN, "%s", vendor->exports.items[i]);
}

static void text_of_ixformer(const struct page *page, const struct survey *survey) {
    const struct vendor *vendor = &survey->vendor;
    text_of_package(page, "ixformer", &survey->python.ixformer, vendor->reason);
    for (size_t i = 0; i < vendor->libraries.count; i++) {
        const struct vendor_library *library = &vendor->libraries.items[i];
        const char *content = library->defect
                                  ? library->defect
                                  : arena_printf(page->arena, "%zu export%s", library->exports,
                                                 string_plural(library->exports));
        line(page, i ? "" : "libraries", library->defect ? STYLE_RED : STYLE_PLAIN,
             "%s: %lld bytes, %s", path_name(library->path), library->size, content);
    }
    if (vendor->api)
        text_of_api(page, vendor);
    if (vendor->load_problem)
        line(page, "load", STYLE_RED, "%s", vendor->load_problem);
    text_of_symbols(page, &survey->prospects);
    if (survey->python.ixformer.root)
        text_of_matches(page, "functions", &survey->python.functions, &survey->patterns);
}

// Most operators share their reasons and their next step, so each is said once, as a note.
static void refer(const struct page *page, struct strings *notes, const char *label,
                  const char *text) {
    strings_add_once(page->arena, notes, text);
    for (size_t i = 0; i < notes->count; i++) {
        if (string_equal(notes->items[i], text))
            terminal_printf(page->terminal, STYLE_DIM, "  %s [%zu]", label, i + 1);
    }
}

static void text_of_operators(const struct page *page, const struct prospects *prospects) {
    struct strings notes = {0};
    heading(page, "Operators");
    for (size_t i = 0; i < prospects->plan.decisions.count; i++) {
        const struct plan_decision *decision = &prospects->plan.decisions.items[i];
        const char *provider = prospects_provider(decision);
        if (i == 0 || decision->op->tier != decision[-1].op->tier)
            terminal_printf(page->terminal, STYLE_PLAIN, " tier %s\n", decision->op->tier->name);
        terminal_printf(page->terminal, STYLE_PLAIN, "  %-19s ", decision->op->name);
        terminal_printf(page->terminal,
                        prospects_are_on_card(decision) ? STYLE_GREEN : STYLE_YELLOW, "%-8s",
                        provider ? provider : "none");
        refer(page, &notes, "next", prospects_next_step(prospects, decision));
        for (size_t j = 0; j < decision->rejected.count; j++) {
            const struct plan_rejection *loser = &decision->rejected.items[j];
            refer(page, &notes, arena_printf(page->arena, "not %s", loser->name), loser->reason);
        }
        terminal_printf(page->terminal, STYLE_PLAIN, "\n");
    }
    for (size_t i = 0; i < notes.count; i++)
        terminal_printf(page->terminal, STYLE_PLAIN, "  [%zu] %s\n", i + 1, notes.items[i]);
}

void show_text(struct arena *arena, const struct output *output, const struct survey *survey) {
    const struct page page = {arena, &output->terminal, output->all};
    const struct python *python = &survey->python;
    text_of_corex(&page, survey);
    heading(&page, "Python");
    if (python->problem) {
        line(&page, "not found", STYLE_RED, "%s", python->problem);
    } else {
        line(&page, "interpreter", STYLE_PLAIN, "%s (%s)",
             python->executable ? python->executable : python->program, python->version);
        value_or_none(&page, "libpython", python->library);
        text_of_torch(&page, survey);
        text_of_ixformer(&page, survey);
    }
    text_of_operators(&page, &survey->prospects);
}
