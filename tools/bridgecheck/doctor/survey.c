#include "doctor/survey.h"

#include "doctor/warning.h"
#include "judge/probe.h"
#include "names/demangle.h"
#include "read/symbol.h"

#define NO_CUDA "This torch has no CUDA. For a card, use the Python that has CoreX's torch."

// A signature matches either string ABI, but a link takes only torch's.
static const struct definition *linkable(struct arena *arena, const struct probe *probe,
                                         const char *torch_abi) {
    for (size_t i = 0; i < probe->definitions.count; i++) {
        const struct definition *found = &probe->definitions.items[i];
        const char *name = symbol_name(found->library.object, found->symbol);
        const char *abi = vendor_string_abi(demangle(arena, name));
        if (!abi || string_equal(abi, torch_abi))
            return found;
    }
    return NULL;
}

static void probe_row(struct arena *arena, struct table_row *row, const struct vendor *vendor,
                      const struct python *python) {
    const char *signature =
        string_replace(arena, row->signature, "c10::optional", python->torch_optional);
    struct entry *entry = ARENA_NEW(arena, struct entry, 1);
    row->reason = entry_parse(arena, signature, entry);
    if (row->reason)
        return;
    struct probe probe = probe_entry(arena, entry, &vendor->linked);
    const struct definition *found = linkable(arena, &probe, python->torch_abi);
    row->cause = probe.miss.cause;
    if (found) {
        row->library = found->library.path;
        row->mangled = symbol_name(found->library.object, found->symbol);
        row->reason = vendor->load_problem;
    } else if (probe.definitions.count > 0) {
        row->reason =
            arena_printf(arena, "%s takes the other std::string than torch's.", row->function);
    } else if (string_equal(row->cause, "absent")) {
        row->reason = arena_printf(arena, "This ixformer has no such symbol: %s.", row->function);
    } else {
        row->reason = arena_printf(arena, "This ixformer has no such symbol: %s: %s.",
                                   row->function, probe.explanation);
    }
}

static void judge_rows(struct arena *arena, struct survey *survey) {
    const char *torch_reason = survey->python.torch.problem;
    if (!torch_reason && !survey->compilers.cxx)
        torch_reason = "No C++ compiler was found. Install g++, or set CMAKE_CXX_COMPILER.";
    bool card_in_sight =
        survey->python.torch_has_cuda || survey->sdk.root || !survey->vendor.reason;
    for (size_t i = 0; i < survey->table.rows.count; i++) {
        struct table_row *row = &survey->table.rows.items[i];
        if (row->signature && survey->vendor.reason) {
            row->reason = survey->vendor.reason;
        } else if (row->signature) {
            probe_row(arena, row, &survey->vendor, &survey->python);
            row->reason = row->reason ? row->reason : torch_reason;
        } else if (string_equal(row->provider, "device")) {
            row->reason = survey->compilers.device_reason;
        } else if (string_equal(row->provider, "aten")) {
            row->reason = torch_reason || card_in_sight ? torch_reason : NO_CUDA;
        }
    }
}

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

static size_t served_by(const struct verdicts *verdicts, const char *provider) {
    size_t count = 0;
    for (size_t i = 0; i < verdicts->count; i++)
        count += string_equal(verdicts->items[i].pick->provider, provider);
    return count;
}

static void conclude(struct arena *arena, struct survey *survey) {
    const struct verdicts *verdicts = &survey->verdicts;
    size_t vendor = served_by(verdicts, "ixformer"), own = served_by(verdicts, "device");
    size_t aten = served_by(verdicts, "aten"), host = served_by(verdicts, "host");
    survey->ok = host == 0 && (survey->sdk.root || vendor > 0);
    if (!survey->ok) {
        survey->conclusion =
            arena_printf(arena, "A bridge can be built, but not for a CoreX card. %s",
                         survey->compilers.device_reason ? survey->compilers.device_reason : "");
        return;
    }
    bool out_of_reach = vendor + aten > 0 && !survey->python.torch_has_cuda;
    survey->conclusion = arena_printf(
        arena,
        "A bridge can be built, with %zu operator%s from ixformer, %zu from device "
        "and %zu from aten. No value is proven until the trial has run.%s",
        vendor, string_plural(vendor), own, aten,
        out_of_reach ? " But ixformer and aten will decline every call on a card. " NO_CUDA : "");
}

struct survey survey_host(struct report *report, struct store *store,
                          const struct doctor_request *request, void (*progress)(const char *)) {
    struct arena *arena = report->arena;
    struct survey survey = {
        .sdk = sdk_find(arena, request), .table = table_read(arena), .patterns = request->patterns};
    progress("asking ixsmi");
    survey.cards = cards_find(report, request, &survey.sdk);
    progress("trying the device compiler");
    survey.compilers = compilers_try(arena, &survey.sdk, &survey.cards, request->seconds);
    progress("reading Python's packages");
    survey.python = python_inspect(arena, request, &survey.sdk);
    survey.vendor = vendor_read(report, store, &survey.sdk, &survey.python);
    progress("importing torch and ixformer");
    python_try_imports(arena, &survey.python, request, &survey.sdk);
    progress(NULL);
    warn_of_python(report, &survey);
    judge_rows(arena, &survey);
    survey.verdicts = verdicts_reach(arena, &survey.table, survey.vendor.api_namespace);
    conclude(arena, &survey);
    return survey;
}
