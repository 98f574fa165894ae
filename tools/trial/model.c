#include "model.h"

#include "common/json_reader.h"
#include "common/path.h"
#include "common/textfile.h"
#include "trouble.h"

#include <inttypes.h>

enum {
    CONFIG_MAX_BYTES = 16 << 20,
    VOCABULARY_PADDING = 64,
    // Some of the vendor's kernels take no longer context, so this one is tried beside the longest.
    VENDOR_CONTEXT = 32768,
    MAX_CACHE_ELEMENTS = 1 << 26, // of one sequence's keys
};

struct config {
    struct arena *arena;
    const char *path;
    const struct json_value *whole, *language_model;
};

// A multimodal model keeps its language model's sizes in a part of their own.
static const struct json_value *find_language_model(const struct json_value *config) {
    static const char *const parts[] = {"thinker_config", "text_config", "llm_config",
                                        "language_config"};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const struct json_value *part = json_member(config, parts[i]);
        config = part && part->kind == JSON_OBJECT ? part : config;
    }
    return config;
}

static struct config read_config(struct arena *arena, const char *path) {
    path = path_is_folder(path) ? path_join(arena, path, "config.json") : path;
    const char *error = NULL;
    const char *text = textfile_read(arena, path, CONFIG_MAX_BYTES, &error);
    if (!text)
        give_up("--model %s: %s", path, error);
    const struct json_value *whole = json_parse(arena, text, &error);
    if (!whole)
        give_up("--model %s is not JSON: %s", path, error);
    return (struct config){arena, path, whole, find_language_model(whole)};
}

// The value of the first of these keys that has one; model families differ in their names.
static const struct json_value *find_setting(const struct config *config, const char *keys) {
    struct strings names = strings_split(config->arena, keys, " ");
    const struct json_value *places[] = {config->language_model, config->whole};
    for (size_t i = 0; i < COUNT_OF(places) * names.count; i++) {
        const struct json_value *value =
            json_member(places[i / names.count], names.items[i % names.count]);
        if (value && value->kind != JSON_NULL)
            return value;
    }
    return NULL;
}

static bool is_set(const struct config *config, const char *key) {
    const struct json_value *value = find_setting(config, key);
    return value && value->number != 0;
}

// A size that is absent or 0 gives `otherwise`. Of a list with one for each layer, the first
// counts.
static int64_t size_or(const struct config *config, const char *keys, int64_t otherwise) {
    const struct json_value *setting = find_setting(config, keys);
    if (!setting)
        return otherwise;
    const struct json_value *value =
        setting->kind == JSON_ARRAY && setting->count ? setting->items : setting;
    if (value->kind != JSON_NUMBER || !(value->number >= 0 && value->number <= INT32_MAX) ||
        value->number != (double)(int64_t)value->number)
        give_up("--model %s: %s must be a whole number from 0 to %d, without quotes", config->path,
                setting->key, INT32_MAX);
    return value->number > 0 ? (int64_t)value->number : otherwise;
}

static int64_t required_size(const struct config *config, const char *keys) {
    int64_t size = size_or(config, keys, 0);
    if (!size)
        give_up("--model %s gives no %.*s. Name a language model's config.json that spells out "
                "its sizes, or use --shape",
                config->path, (int)strcspn(keys, " "), keys);
    return size;
}

static int64_t kv_heads_of(const struct config *config, int64_t heads) {
    if (is_set(config, "multi_query") && !is_set(config, "new_decoder_architecture"))
        return 1;
    if (is_set(config, "multi_query_attention"))
        return required_size(config, "multi_query_group_num");
    return size_or(config, "num_key_value_heads num_kv_heads n_head_kv", heads);
}

// Latent attention, as DeepSeek's, has a head of two parts.
static int64_t head_size_of(const struct config *config, const struct shape *model) {
    int64_t unrotated = size_or(config, "qk_nope_head_dim", 0);
    return unrotated
               ? unrotated + size_or(config, "qk_rope_head_dim", 0)
               : size_or(config, "head_dim kv_channels", (model->hidden - 1) / model->heads + 1);
}

static struct shape whole_model(const struct config *config) {
    struct shape model = shapes_default().items[0];
    model.hidden = required_size(config, "hidden_size n_embd d_model");
    model.heads = required_size(config, "num_attention_heads n_head n_heads num_heads");
    model.kv_heads = kv_heads_of(config, model.heads);
    model.head_size = head_size_of(config, &model);
    model.intermediate =
        size_or(config, "intermediate_size ffn_hidden_size ffn_dim n_inner", 4 * model.hidden);
    model.experts =
        size_or(config, "num_experts n_routed_experts num_local_experts moe_num_experts", 1);
    model.topk = 1;
    if (model.experts > 1) {
        model.topk = required_size(config, "num_experts_per_tok moe_topk moe_k top_k_experts");
        model.intermediate = size_or(config, "moe_intermediate_size", model.intermediate);
    }
    model.delta_heads = size_or(config, "linear_num_value_heads", 0);
    if (model.delta_heads) {
        model.delta_key_heads = required_size(config, "linear_num_key_heads");
        model.delta_key_size = required_size(config, "linear_key_head_dim");
        model.delta_value_size = required_size(config, "linear_value_head_dim");
    }
    model.longest_context =
        size_or(config, "max_position_embeddings seq_length n_positions", VENDOR_CONTEXT);
    model.vocabulary = size_or(config, "padded_vocab_size vocab_size", 0);
    return model;
}

static int64_t share_of(int64_t size, int64_t cards, const char *what) {
    if (size % cards != 0)
        give_up("--tensor-parallel %" PRId64 " does not divide the model's %s, %" PRId64, cards,
                what, size);
    return size / cards;
}

// With more cards than KV heads, several cards hold the same one.
static struct shape share_of_one_card(struct shape model, int64_t cards) {
    model.heads = share_of(model.heads, cards, "number of heads");
    model.kv_heads =
        cards % model.kv_heads == 0 ? 1 : share_of(model.kv_heads, cards, "number of KV heads");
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

// Going through the text holds a model's sizes to the limits of --shape.
static void add_model_shape(const struct config *config, struct shape shape,
                            struct shapes *shapes) {
    const char *text = shape_text(config->arena, &shape);
    const char *problem = shape_parse(config->arena, text, &shapes->items[shapes->count++]);
    if (problem)
        give_up("--model %s gives %s, but %s", config->path, text, problem);
}

bool model_add_shapes(struct arena *arena, const char *path, int64_t cards, struct shapes *shapes) {
    struct config config = read_config(arena, path);
    struct shape model = share_of_one_card(whole_model(&config), cards);
    int64_t longest =
        lesser(model.longest_context, MAX_CACHE_ELEMENTS / model.kv_heads / model.head_size);

    struct shape single = model;
    single.tokens = 1;
    single.context = lesser(model.longest_context, 1024);
    single.longest_context = lesser(longest, VENDOR_CONTEXT);
    add_model_shape(&config, single, shapes);

    struct shape batch = model;
    batch.tokens = 32;
    batch.context = lesser(model.longest_context, 256);
    batch.longest_context = longest > VENDOR_CONTEXT ? longest : 0;
    batch.vocabulary = 0;
    add_model_shape(&config, batch, shapes);
    return model.experts > 1;
}
