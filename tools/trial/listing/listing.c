#include "listing/listing.h"

#include "common/path.h"
#include "trial_settings.h"

// Where an operator's time goes. The host has a copy of each loop for each instruction set.
static const struct {
    const char *host, *device;
} KERNEL_NAMES[OPERATOR_COUNT] = {
    [OP_silu_and_mul] = {"^silu_mul", "SiluCell"},
    [OP_rms_norm] = {"^dot ^scale_by", "norm_kernel"},
    [OP_fused_add_rms_norm] = {"^add ^dot ^scale_by", "norm_kernel"},
    [OP_rotary_embedding] = {"^rotate_halves ^rotate_neighbours", "RotaryCell"},
    [OP_reshape_and_cache] = {"^write_head", "CacheCell"},
    [OP_paged_attention] = {"^dot_rows ^exp_shifted ^add_weighted", "attention_kernel MergeCell"},
    [OP_topk_softmax] = {"^route_token ^exp_shifted", "router_kernel"},
    [OP_moe_gen_idx] = {"^sort_by_expert", "sort_kernel"},
    [OP_moe_expand_input] = {"^copy_row", "ExpandCell"},
    [OP_group_gemm] = {"^dot_rows", "gemm_kernel tiling_kernel PlaceCell"},
    [OP_moe_combine_result] = {"^add_weighted", "CombineCell"},
    [OP_linear] = {"^dot_rows", "gemm_kernel BiasCell"},
    [OP_prefill_attention] = {"^dot_rows ^exp_shifted ^add_weighted", "prefill_attention_kernel"},
    [OP_causal_conv1d] = {"^convolve_strip ^silu_mul", "ConvCell"},
    [OP_gated_delta_rule] = {"^run_head ^dot_rows", "delta_kernel"},
    [OP_gated_rms_norm] = {"^dot ^scale_by ^silu_mul", "norm_kernel"},
    [OP_gemma_rms_norm] = {"^add ^dot ^scale_by", "norm_kernel"},
    [OP_fused_experts] = {NULL, "gemm_kernel sort_kernel CombineCell"},
};

// The user's, else the device toolchain's, else the one on PATH; or NULL.
static const char *find_program(const struct trial *trial, const char *name) {
    struct arena *arena = trial->arena;
    if (trial->options->disassembler)
        return trial->options->disassembler;
    const char *own =
        *TRIAL_TOOLCHAIN ? path_of_program(arena, path_join(arena, TRIAL_TOOLCHAIN, name)) : NULL;
    return own ? own : path_of_program(arena, name);
}

static const char *list_host_code(const struct trial *trial, const char *file,
                                  const struct strings *patterns, struct functions *found) {
    const char *program = find_program(trial, "objdump");
    program = program ? program : find_program(trial, "llvm-objdump");
    if (!program)
        return "no disassembler was found. Install binutils, or name one with --disassembler";
    return disassemble(trial->arena, program, file, ISA_HOST, patterns, found);
}

// A stand-in SDK's kernels are host code.
static const char *list_device_code(const struct trial *trial, const char *file,
                                    const struct strings *patterns, struct functions *found) {
    const char *named = trial->options->disassembler;
    bool is_nvcc = strstr(trial->record, "\narch sm_") || strstr(trial->record, "\narch ptx");
    if (named ? string_ends(named, "cuobjdump") : is_nvcc) {
        const char *program = find_program(trial, "cuobjdump");
        return program ? disassemble(trial->arena, program, file, ISA_NVIDIA, patterns, found)
                       : "this toolkit has no cuobjdump. Name one with --disassembler";
    }
    const char *program = find_program(trial, "llvm-objdump");
    size_t images = 0;
    const char *problem = disassemble_embedded(trial->arena, program ? program : "llvm-objdump",
                                               file, patterns, found, &images);
    if (problem && images)
        return arena_printf(trial->arena,
                            "the card's code needs the SDK's own disassembler; name it with "
                            "--disassembler (%s)",
                            problem);
    return images ? NULL : list_host_code(trial, file, patterns, found);
}

static const char *list_candidate(const struct trial *trial, struct listing *listing) {
    struct arena *arena = trial->arena;
    const struct trial_candidate *candidate = listing->candidate;
    const char *wanted = trial->options->function;
    bool is_host = provider_has(candidate->provider, PROVIDER_reference);
    const char *names = is_host ? KERNEL_NAMES[listing->op].host : KERNEL_NAMES[listing->op].device;
    if (provider_has(candidate->provider, PROVIDER_fallback | PROVIDER_composed))
        return "it has no kernel of its own: it calls other operators";
    if (!names && !wanted && !candidate->symbol)
        return "the names of its kernels are not known. Give one with --function";
    if (candidate->symbol)
        names = arena_printf(arena, "%s(", candidate->symbol);
    struct strings patterns = strings_split(arena, wanted ? wanted : names, wanted ? "" : " ");

    const char *file = candidate->library ? candidate->library : trial->library;
    const char *problem = NULL;
    if (!is_host && (wanted || !candidate->symbol))
        problem = list_device_code(trial, file, &patterns, &listing->functions);
    if (!problem && listing->functions.count == 0 && (is_host || candidate->symbol))
        problem = list_host_code(trial, file, &patterns, &listing->functions);
    if (problem || listing->functions.count > 0)
        return problem;
    return arena_printf(arena, "%s names no function like '%s'. A stripped library keeps few names",
                        file, strings_join(arena, &patterns, " "));
}

struct listings listings_make(const struct trial *trial) {
    struct listings listings = {0};
    struct strings seen = {0};
    for (enum operator_id op = 0; op < OPERATOR_COUNT; op++)
        for (size_t i = 0; i < trial->candidates[op].count; i++) {
            struct listing listing = {.op = op, .candidate = trial->candidates[op].items[i]};
            // Readings share a function, and --function finds the same in all of a provider.
            const char *name = listing.candidate->name;
            const char *key =
                arena_copy(trial->arena, name, strcspn(name, trial->options->function ? "/" : ":"));
            if (!listing.candidate->chosen || strings_contain(&seen, key))
                continue;
            strings_add(trial->arena, &seen, key);
            listing.problem = list_candidate(trial, &listing);
            LIST_PUSH(trial->arena, &listings, listing);
        }
    return listings;
}
