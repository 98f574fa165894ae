#include "doctor/survey.h"

#include "doctor/driver.h"
#include "doctor/warning.h"

static void warn_of_package(struct report *report, const struct package *package,
                            const char *name) {
    struct arena *arena = report->arena;
    if (package->import_error)
        doctor_warn(report, "import-failed", name,
                    arena_printf(arena, "import %s fails: %s", name, package->import_error),
                    package->import_advice);
    if (package->needs_path)
        doctor_warn(report, "python-path", name,
                    arena_printf(arena, "%s is in the SDK, where this Python does not look", name),
                    arena_printf(arena, "add %s to PYTHONPATH", package->needs_path));
}

static void warn_of_python(struct report *report, const struct survey *survey) {
    const struct python *python = &survey->python;
    warn_of_package(report, &python->torch, "torch");
    warn_of_package(report, &python->ixformer, "ixformer");
    if (python->torch.problem)
        return;
    if (survey->sdk.root && !python->torch_has_cuda)
        doctor_warn(report, "mismatch", "cpu-torch",
                    "this torch has no CUDA, so ixformer and aten cannot take the card's tensors",
                    "use the Python that has CoreX's torch");
    if (python->bindings_problem)
        doctor_warn(report, "python-headers", "absent", "the Python module cannot be built",
                    python->bindings_problem);
}

static size_t served_by(const struct plan *plan, const struct table_provider *provider) {
    size_t count = 0;
    for (size_t i = 0; i < plan->decisions.count; i++)
        count += string_equal(prospects_provider(&plan->decisions.items[i]), provider->name);
    return count;
}

static void conclude(struct arena *arena, struct survey *survey) {
    const struct table_providers *providers = &survey->prospects.table.providers;
    size_t on_host = 0, from_vendor = 0, through_torch = 0;
    struct strings shares = {0};
    for (size_t i = 0; i < providers->count; i++) {
        const struct table_provider *provider = providers->items[i];
        size_t count = served_by(&survey->prospects.plan, provider);
        from_vendor += provider->probed ? count : 0;
        through_torch +=
            provider->needs && string_among(provider->needs, "ixformer torch") ? count : 0;
        if (string_equal(provider->memory, "cpu"))
            on_host += count;
        else if (!provider->composed && shares.count > 0)
            strings_add(arena, &shares, arena_printf(arena, "%zu from %s", count, provider->name));
        else if (!provider->composed)
            strings_add(arena, &shares,
                        arena_printf(arena, "%zu operator%s from %s", count, string_plural(count),
                                     provider->name));
    }
    survey->ok = on_host == 0 && shares.count > 0 && (survey->sdk.root || from_vendor > 0);
    if (!survey->ok) {
        survey->conclusion =
            arena_printf(arena, "A bridge can be built, but not for a CoreX card. %s",
                         survey->compilers.device_reason ? survey->compilers.device_reason : "");
        return;
    }
    const char *last = shares.items[--shares.count];
    survey->conclusion = arena_printf(
        arena,
        "A bridge can be built, with %s and %s. No value is proven until the trial has run.%s",
        strings_join(arena, &shares, ", "), last,
        through_torch > 0 && !survey->python.torch_has_cuda
            ? " But ixformer and aten will decline every call on a card. " DOCTOR_NO_CUDA
            : "");
}

struct survey survey_host(struct report *report, struct store *store,
                          const struct doctor_request *request, void (*progress)(const char *)) {
    struct arena *arena = report->arena;
    struct survey survey = {.sdk = sdk_find(arena, request), .patterns = request->patterns};
    progress("asking ixsmi");
    survey.cards = cards_find(report, request, &survey.sdk);
    survey.missing_driver = driver_check(report, store, &survey.sdk, &survey.cards);
    progress("trying the device compiler");
    survey.compilers = compilers_try(arena, &survey.sdk, &survey.cards, request->seconds);
    progress("reading Python's packages");
    survey.python = python_inspect(arena, request, &survey.sdk);
    survey.vendor = vendor_read(report, store, &survey.sdk, &survey.python);
    progress("importing torch and ixformer");
    python_try_imports(arena, &survey.python, request, &survey.sdk);
    progress(NULL);
    warn_of_python(report, &survey);
    survey.prospects =
        prospects_of(arena, &survey.sdk, &survey.compilers, &survey.python, &survey.vendor);
    conclude(arena, &survey);
    return survey;
}
