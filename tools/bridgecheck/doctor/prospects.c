#include "doctor/prospects.h"

#include "doctor/embedded.h"
#include "judge/probe.h"
#include "names/demangle.h"
#include "read/symbol.h"

#define BUILD_AND_TRY "Build, then run `ixbridge-trial` (in build/bin until it is installed)"
#define NEEDS_COMPILER "device_compiler"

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

static struct plan_answer look_for_function(struct arena *arena,
                                            const struct table_candidate *candidate,
                                            const struct vendor *vendor,
                                            const struct python *python) {
    const char *function = candidate->function;
    const char *parameters =
        string_replace(arena, candidate->parameters, "c10::optional", python->torch_optional);
    struct entry *entry = ARENA_NEW(arena, struct entry, 1);
    struct plan_answer answer = {
        .reason = entry_parse(arena, arena_printf(arena, "%s%s", function, parameters), entry)};
    if (answer.reason)
        return answer;
    struct probe probe = probe_entry(arena, entry, &vendor->linked);
    const struct definition *found = linkable(arena, &probe, python->torch_abi);
    answer.cause = probe.miss.cause;
    if (found) {
        answer.library = found->library.path;
        answer.mangled = symbol_name(found->library.object, found->symbol);
        answer.reason = vendor->load_problem;
    } else if (probe.definitions.count > 0) {
        answer.reason =
            arena_printf(arena, "%s takes the other std::string than torch's.", function);
    } else if (string_equal(answer.cause, "absent")) {
        answer.reason = arena_printf(arena, "This ixformer has no such symbol: %s.", function);
    } else {
        answer.reason = arena_printf(arena, "This ixformer has no such symbol: %s: %s.", function,
                                     probe.explanation);
    }
    return answer;
}

static struct plan_answer answer_for(struct arena *arena, const struct table_candidate *candidate,
                                     const struct compilers *compilers, const struct python *python,
                                     const struct vendor *vendor) {
    const char *needs = candidate->provider->needs;
    const char *torch_reason = python->torch.problem;
    if (!torch_reason && !compilers->cxx)
        torch_reason = "No C++ compiler was found. Install g++, or set CMAKE_CXX_COMPILER.";
    struct plan_answer answer = {0};
    if (string_equal(needs, "ixformer")) {
        answer.reason = vendor->reason;
        if (!answer.reason && candidate->function)
            answer = look_for_function(arena, candidate, vendor, python);
        answer.reason = answer.reason ? answer.reason : torch_reason;
    } else if (string_equal(needs, NEEDS_COMPILER) && !candidate->function) {
        answer.reason = compilers->device_reason;
    } else if (string_equal(needs, "torch") && !candidate->function) {
        answer.reason = torch_reason;
    } else if (needs || candidate->function) {
        answer.reason = "Doctor cannot check what this provider needs; a configure does.";
    }
    answer.usable = !answer.reason;
    return answer;
}

struct prospects prospects_of(struct arena *arena, const struct sdk *sdk,
                              const struct compilers *compilers, const struct python *python,
                              const struct vendor *vendor) {
    struct table table = table_parse(arena, doctor_candidates);
    struct plan_answer *answers = ARENA_NEW(arena, struct plan_answer, table.candidates.count);
    for (size_t i = 0; i < table.candidates.count; i++)
        answers[i] = answer_for(arena, table.candidates.items[i], compilers, python, vendor);
    bool card_in_sight = python->torch_has_cuda || sdk->root || !vendor->reason;
    struct plan_input input = {.table = &table,
                               .answers = answers,
                               .vendor_namespace = vendor->api_namespace,
                               .no_card_reason = card_in_sight ? NULL : DOCTOR_NO_CUDA};
    return (struct prospects){table, answers, plan_make(arena, &input)};
}

const char *prospects_provider(const struct plan_decision *decision) {
    const struct table_candidate *pick = plan_pick(decision);
    return pick ? pick->provider->name : NULL;
}

bool prospects_are_on_card(const struct plan_decision *decision) {
    const struct table_candidate *pick = plan_pick(decision);
    return pick && plan_serves_card(pick->provider);
}

const char *prospects_next_step(const struct prospects *prospects,
                                const struct plan_decision *decision) {
    const char *compiler_reason = NULL;
    for (size_t i = 0; i < decision->op->candidates.count; i++) {
        const struct table_candidate *candidate = decision->op->candidates.items[i];
        const struct plan_answer *answer = &prospects->answers[candidate->index];
        // The function is there, and something else keeps it out.
        if (answer->mangled && answer->reason && !candidate->partial)
            return answer->reason;
        if (string_equal(candidate->provider->needs, NEEDS_COMPILER))
            compiler_reason = answer->reason;
    }
    if (decision->awaits_trial)
        return BUILD_AND_TRY " to see whether ixformer can serve.";
    if (compiler_reason && !prospects_are_on_card(decision))
        return compiler_reason;
    return BUILD_AND_TRY " to check its values.";
}
