#include "model.h"

#include "model_families.h"
#include "model_gaps.h"
#include "trouble.h"

#include <inttypes.h>

enum {
    UNKNOWN_SIZE = -1,
    VOCABULARY_PADDING = 64,
    // Some of the vendor's kernels take no longer context, so this one is tried beside the longest.
    VENDOR_CONTEXT = 32768,
    MAX_CONTEXT = 1 << 20,
    MAX_CACHE_ELEMENTS = 1 << 26, // of one sequence's keys
};

struct size_reader {
    struct model_config config;
    struct strings missing; // the usual key of each size that is not known
};

static bool follows_rule(const struct size_reader *reader, enum family_rule rule) {
    return family_has(reader->config.type, rule);
}

static int64_t unknown_size(struct size_reader *reader, const char *key) {
    strings_add(reader->config.arena, &reader->missing, key);
    return UNKNOWN_SIZE;
}

static int64_t required_size(struct size_reader *reader, const char *keys) {
    int64_t size = config_size(&reader->config, keys);
    return size ? size
                : unknown_size(reader, arena_copy(reader->config.arena, keys, strcspn(keys, " ")));
}

static int64_t kv_heads_of(struct size_reader *reader, int64_t heads) {
    static const char keys[] = "num_key_value_heads num_kv_heads n_head_kv attn_config.kv_n_heads";
    const struct model_config *config = &reader->config;
    const struct json_value *single = config_setting(config, "multi_query");
    const struct json_value *grouped = config_setting(config, "multi_query_attention");
    if (config_is_on(config_setting(config, "new_decoder_architecture")))
        return required_size(reader, keys);
    if (single || follows_rule(reader, FAMILY_MULTI_QUERY))
        return !single || config_is_on(single) ? 1 : heads;
    if (grouped)
        return config_is_on(grouped) ? required_size(reader, "multi_query_group_num") : heads;
    if (!config_size(config, keys) && follows_rule(reader, FAMILY_KV_FOR_EACH_HEAD))
        return heads;
    return required_size(reader, keys);
}

static int64_t head_size_of(struct size_reader *reader, const struct shape *model) {
    static const char keys[] = "head_dim attention_head_dim kv_channels";
    if (config_size(&reader->config, keys) || !follows_rule(reader, FAMILY_HEADS_SPLIT_WIDTH))
        return required_size(reader, keys);
    if (model->hidden == UNKNOWN_SIZE || model->heads == UNKNOWN_SIZE)
        return UNKNOWN_SIZE;
    return model->hidden % model->heads == 0 ? model->hidden / model->heads
                                             : unknown_size(reader, "head_dim");
}

static bool has_latent_attention(const struct model_config *config) {
    return config_size(config, "kv_lora_rank") || config_size(config, "qk_nope_head_dim");
}

// vLLM caches one head for each position: the latent vector, and the rotated part of the key.
static int64_t latent_head_size(struct size_reader *reader) {
    int64_t latent = required_size(reader, "kv_lora_rank");
    if (!config_setting(&reader->config, "qk_rope_head_dim"))
        return unknown_size(reader, "qk_rope_head_dim");
    return latent == UNKNOWN_SIZE ? UNKNOWN_SIZE
                                  : latent + config_size(&reader->config, "qk_rope_head_dim");
}

static int64_t experts_of(struct size_reader *reader) {
    static const char keys[] = "num_experts n_routed_experts num_local_experts moe_num_experts "
                               "ffn_config.moe_num_experts";
    const struct model_config *config = &reader->config;
    const struct json_value *enabled = config_setting(config, "is_moe enable_moe_block");
    if (enabled && !config_is_on(enabled))
        return 1;
    if (config_setting(config, keys))
        return config_size(config, keys) ? config_size(config, keys) : 1;
    if (follows_rule(reader, FAMILY_HAS_EXPERTS) || config_key_holding(config, "expert moe"))
        return unknown_size(reader, "num_experts");
    return 1;
}

static int64_t dense_intermediate_of(struct size_reader *reader, int64_t hidden) {
    static const char keys[] = "intermediate_size ffn_hidden_size ffn_dim n_inner";
    if (follows_rule(reader, FAMILY_ADJUSTS_INTERMEDIATE))
        return unknown_size(reader, "final intermediate_size");
    if (!config_size(&reader->config, keys) && follows_rule(reader, FAMILY_FOUR_WIDTHS))
        return hidden == UNKNOWN_SIZE ? UNKNOWN_SIZE : 4 * hidden;
    int64_t size = required_size(reader, keys);
    return size > 0 && follows_rule(reader, FAMILY_COUNTS_BOTH_HALVES) ? size / 2 : size;
}

static void read_mlp(struct size_reader *reader, struct shape *model) {
    model->experts = experts_of(reader);
    if (model->experts == 1) {
        model->topk = 1;
        model->intermediate = dense_intermediate_of(reader, model->hidden);
        return;
    }
    model->topk = required_size(reader, "num_experts_per_tok num_experts_per_token moe_topk moe_k "
                                        "top_k_experts ffn_config.moe_top_k");
    model->intermediate = required_size(
        reader, follows_rule(reader, FAMILY_EXPERTS_SHARE_KEY)
                    ? "intermediate_size"
                    : "moe_intermediate_size expert_ffn_hidden_size ffn_config.ffn_hidden_size");
}

static struct shape whole_model(struct size_reader *reader) {
    const struct model_config *config = &reader->config;
    struct shape model = shapes_default().items[0];
    model.hidden = required_size(reader, "hidden_size n_embd n_embed d_model");
    model.heads = config_size(config, "num_attention_heads_per_layer");
    if (!model.heads)
        model.heads = required_size(reader, "num_attention_heads n_head n_heads num_heads");
    bool is_latent = has_latent_attention(config);
    model.kv_heads = is_latent ? 1 : kv_heads_of(reader, model.heads);
    model.head_size = is_latent ? latent_head_size(reader) : head_size_of(reader, &model);
    read_mlp(reader, &model);
    model.delta_heads = config_size(config, "linear_num_value_heads");
    if (model.delta_heads) {
        model.delta_key_heads = required_size(reader, "linear_num_key_heads");
        model.delta_key_size = required_size(reader, "linear_key_head_dim");
        model.delta_value_size = required_size(reader, "linear_value_head_dim");
    }
    model.longest_context = config_size(
        config, "max_position_embeddings seq_length n_positions max_seq_len model_max_length");
    model.vocabulary = config_size(config, "padded_vocab_size vocab_size");
    return model;
}

static int64_t share_of(int64_t size, int64_t cards, const char *what) {
    if (size == UNKNOWN_SIZE)
        return UNKNOWN_SIZE;
    if (size % cards != 0)
        give_up("--tensor-parallel %" PRId64 " does not divide the model's %s, %" PRId64, cards,
                what, size);
    return size / cards;
}

// With more cards than KV heads, several cards hold the same one.
static struct shape share_of_one_card(struct shape model, int64_t cards) {
    model.heads = share_of(model.heads, cards, "number of heads");
    model.kv_heads = model.kv_heads > 0 && cards % model.kv_heads == 0
                         ? 1
                         : share_of(model.kv_heads, cards, "number of KV heads");
    model.intermediate = share_of(model.intermediate, cards, "intermediate size");
    model.delta_heads = share_of(model.delta_heads, cards, "linear_num_value_heads");
    model.delta_key_heads = share_of(model.delta_key_heads, cards, "linear_num_key_heads");
    int64_t units = (model.vocabulary + VOCABULARY_PADDING - 1) / VOCABULARY_PADDING;
    model.vocabulary = units * VOCABULARY_PADDING / cards;
    return model;
}

static int64_t lesser(int64_t a, int64_t b) {
    return a < b ? a : b;
}

// A model that names no limit is taken to have none.
static int64_t context_within(const struct shape *model, int64_t wanted) {
    return model->longest_context ? lesser(model->longest_context, wanted) : wanted;
}

static void ask_for_shape(const struct size_reader *reader, struct shape model) {
    struct arena *arena = reader->config.arena;
    model.context = context_within(&model, 1024);
    model.longest_context = 0;
    const char *unknown = arena_printf(arena, "=%d", UNKNOWN_SIZE);
    give_up("--model %s gives no %s, and the trial does not guess. Look in the model's code, and "
            "give one card's share in place of --model, with a number for each N: --shape %s%s",
            reader->config.path, strings_join(arena, &reader->missing, " or "),
            string_replace(arena, shape_text(arena, &model), unknown, "=N"),
            has_latent_attention(&reader->config)
                ? ". That head is the cache of latent attention, which the trial does not cover"
                : "");
}

// Going through the text holds a model's sizes to the limits of --shape.
static void add_model_shape(const struct model_config *config, struct shape shape,
                            struct shapes *shapes) {
    const char *text = shape_text(config->arena, &shape);
    const char *problem = shape_parse(config->arena, text, &shapes->items[shapes->count++]);
    if (problem)
        give_up("--model %s gives %s, but %s", config->path, text, problem);
}

static void add_untried_sizes(struct arena *arena, const struct shape *model, int64_t longest,
                              struct strings *not_covered) {
    if (!model->longest_context)
        strings_add(arena, not_covered, "long contexts (no max_position_embeddings)");
    else if (longest < model->longest_context)
        strings_add(arena, not_covered,
                    arena_printf(arena, "contexts past %" PRId64 " (the model takes %" PRId64 ")",
                                 longest, model->longest_context));
    if (!model->vocabulary)
        strings_add(arena, not_covered, "the product over the vocabulary (no vocab_size)");
}

struct model_traits model_add_shapes(struct arena *arena, const char *path, int64_t cards,
                                     struct shapes *shapes) {
    struct size_reader reader = {.config = config_read(arena, path)};
    const struct model_config *config = &reader.config;
    struct shape model = share_of_one_card(whole_model(&reader), cards);
    if (reader.missing.count > 0)
        ask_for_shape(&reader, model);
    int64_t longest = lesser(lesser(model.longest_context, MAX_CONTEXT),
                             MAX_CACHE_ELEMENTS / model.kv_heads / model.head_size);

    struct shape single = model;
    single.tokens = 1;
    single.context = context_within(&model, 1024);
    single.longest_context = lesser(longest, VENDOR_CONTEXT);
    add_model_shape(config, single, shapes);

    struct shape batch = model;
    batch.tokens = 32;
    batch.context = context_within(&model, 256);
    batch.longest_context = longest > VENDOR_CONTEXT ? longest : 0;
    batch.vocabulary = 0;
    add_model_shape(config, batch, shapes);

    struct model_traits traits = {model.experts > 1, has_latent_attention(config),
                                  model_gaps(config, &model)};
    add_untried_sizes(arena, &model, longest, &traits.not_covered);
    return traits;
}
