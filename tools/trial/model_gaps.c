#include "model_gaps.h"

struct gap_search {
    const struct model_config *config;
    struct strings found;
};

static void add_gap(struct gap_search *search, const char *part, const char *key) {
    struct arena *arena = search->config->arena;
    strings_add_once(arena, &search->found, arena_printf(arena, "%s (%s)", part, key));
}

// Each of `keys` is asked, since an earlier one may be there and be 0.
static void gap_if_on(struct gap_search *search, const char *part, const char *keys) {
    struct strings names = strings_words(search->config->arena, keys, " ");
    for (size_t i = 0; i < names.count; i++) {
        if (config_is_on(config_setting(search->config, names.items[i]))) {
            add_gap(search, part, names.items[i]);
            return;
        }
    }
}

static void gap_unless_number(struct gap_search *search, const char *part, const char *keys,
                              double covered) {
    const struct json_value *value = config_setting(search->config, keys);
    if (config_is_on(value) && value->number != covered)
        add_gap(search, part, value->key);
}

// The setting is a name, or a list with one for each layer.
static void gap_unless_named(struct gap_search *search, const char *kind, const char *keys,
                             const char *covered) {
    const struct json_value *value = config_setting(search->config, keys);
    bool is_list = value && value->kind == JSON_ARRAY;
    for (size_t i = 0; value && i < (is_list ? value->count : 1); i++) {
        const struct json_value *name = is_list ? &value->items[i] : value;
        if (name->kind == JSON_STRING && !string_among(name->string, covered))
            add_gap(search, arena_printf(search->config->arena, "%s %s", kind, name->string),
                    value->key);
    }
}

static void gap_if_key_holds(struct gap_search *search, const char *part, const char *words) {
    const char *key = config_key_holding(search->config, words);
    if (key)
        add_gap(search, part, key);
}

static void find_attention_gaps(struct gap_search *search, const struct shape *model) {
    const struct json_value *uses_window = config_setting(search->config, "use_sliding_window");
    if (!uses_window || config_is_on(uses_window))
        gap_if_on(search, "sliding-window attention",
                  "sliding_window sliding_window_size attention_window_size window_size");
    gap_if_on(search, "chunked attention", "attention_chunk_size");
    gap_if_on(search, "sparse attention",
              "index_topk index_topk_blocks indexer_n_heads blocksparse_vert_stride");
    if (string_equal(search->config->type, "gpt_oss"))
        add_gap(search, "attention sinks", "model_type");
    gap_if_on(search, "capped attention scores", "attn_logit_softcapping");
    gap_if_on(search, "cross-attention", "cross_attention_layers add_cross_attention");
    gap_if_on(search, "multimodal rotary embedding",
              "rope_parameters.mrope_section rope_scaling.mrope_section");
    if (config_size(search->config, "kv_lora_rank")) {
        add_gap(search, "latent attention, with its cache and rotary embedding", "kv_lora_rank");
        return;
    }
    const char *partial = "the model's own partial rotary width";
    gap_unless_number(search, partial,
                      "partial_rotary_factor rope_parameters.partial_rotary_factor rotary_pct", 1);
    gap_unless_number(search, partial, "rotary_dim", (double)model->head_size);
    gap_unless_number(search, "value heads of another size", "v_head_dim",
                      (double)model->head_size);
}

static void find_expert_gaps(struct gap_search *search) {
    gap_if_on(search, "shared experts",
              "n_shared_experts num_shared_experts num_shared_expert moe_num_shared_experts "
              "shared_expert_intermediate_size shared_intermediate_size");
    gap_if_on(search, "the MLP of the layers without experts",
              "first_k_dense_replace num_dense_layers mlp_only_layers moe_layer_start_index "
              "expert_layer_offset");
    gap_unless_number(search, "the MLP of the layers without experts",
                      "decoder_sparse_step interleave_moe_layer_step", 1);
    gap_unless_named(search, "MLPs of the type", "mlp_layer_types", "sparse");
    gap_unless_named(search, "routing by", "scoring_func score_function moe_router_activation_func",
                     "softmax");
    gap_unless_named(search, "routing by", "topk_method", "greedy");
    gap_unless_number(search, "routing by groups of experts", "n_group num_expert_group", 1);
    gap_if_on(search, "the experts' own input width", "moe_latent_size");
}

static bool differs_by_layer(const struct json_value *setting) {
    for (size_t i = 1; setting->kind == JSON_ARRAY && i < setting->count; i++)
        if (setting->items[i].number != setting->items[0].number)
            return true;
    return false;
}

static void find_layer_gaps(struct gap_search *search, const struct shape *model) {
    const char *other_sizes = "layers of other sizes than the first";
    const struct json_value *settings = search->config->language_model;
    for (size_t i = 0; settings->kind == JSON_OBJECT && i < settings->count; i++) {
        const char *key = settings->items[i].key;
        bool is_size = strstr(key, "_size") || strstr(key, "head") || strstr(key, "_dim") ||
                       string_among(key, "num_experts moe_topk");
        if (is_size && differs_by_layer(&settings->items[i]))
            add_gap(search, other_sizes, key);
    }
    gap_if_on(search, other_sizes,
              "per_layer_config block_configs global_head_dim swa_head_dim swa_num_key_value_heads "
              "use_double_wide_mlp");
    gap_unless_named(search, "layers of the type", "layer_types layers_block_type block_types",
                     model->delta_heads ? "attention full_attention linear_attention"
                                        : "attention full_attention");
    gap_if_key_holds(search, "state-space layers", "mamba ssm_");
    if (model->delta_heads)
        gap_unless_number(search, "the convolution's width", "linear_conv_kernel_dim", 4);
    else
        gap_if_key_holds(search, "linear attention", "linear_attn linear_num linear_key");
    gap_unless_named(search, "the activation",
                     "hidden_activation hidden_act activation_function activation mlp_hidden_act",
                     "silu swish");
}

// These keys lie outside the language model's own part.
static void find_outer_gaps(struct gap_search *search) {
    static const struct {
        const char *key, *part;
    } parts[] = {{"quantization_config", "quantised weights"},
                 {"vision_config", "the vision encoder"},
                 {"visual", "the vision encoder"},
                 {"audio_config", "the audio encoder"},
                 {"talker_config", "the speech decoder"}};
    const struct json_value *whole = search->config->whole;
    const struct json_value *places[] = {whole, json_member(whole, "thinker_config"),
                                         search->config->language_model};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        for (size_t j = 0; j < COUNT_OF(places); j++)
            if (config_is_on(json_member(places[j], parts[i].key)))
                add_gap(search, parts[i].part, parts[i].key);
}

struct strings model_gaps(const struct model_config *config, const struct shape *model) {
    struct gap_search search = {.config = config};
    find_attention_gaps(&search, model);
    if (model->experts > 1)
        find_expert_gaps(&search);
    find_layer_gaps(&search, model);
    find_outer_gaps(&search);
    return search.found;
}
