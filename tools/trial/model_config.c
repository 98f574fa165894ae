#include "model_config.h"

#include "common/path.h"
#include "common/textfile.h"
#include "trouble.h"

enum {
    CONFIG_MAX_BYTES = 16 << 20
};

// A multimodal model keeps its language model's sizes in a part of their own. The sizes outside
// that part are not the language model's: PaliGemma's hidden_size there is its projector's.
static const struct json_value *find_language_model(const struct json_value *config) {
    static const char *const parts[] = {"thinker_config", "text_config", "llm_config",
                                        "language_config"};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const struct json_value *part = json_member(config, parts[i]);
        config = part && part->kind == JSON_OBJECT ? part : config;
    }
    return config;
}

struct model_config config_read(struct arena *arena, const char *path) {
    path = path_is_folder(path) ? path_join(arena, path, "config.json") : path;
    const char *error = NULL;
    const char *text = textfile_read(arena, path, CONFIG_MAX_BYTES, &error);
    if (!text)
        give_up("--model %s: %s", path, error);
    const struct json_value *whole = json_parse(arena, text, &error);
    if (!whole)
        give_up("--model %s is not JSON: %s", path, error);
    const struct json_value *language_model = find_language_model(whole);
    const struct json_value *type = json_member(language_model, "model_type");
    return (struct model_config){arena, path, whole, language_model,
                                 type && type->kind == JSON_STRING ? type->string : ""};
}

const struct json_value *config_setting(const struct model_config *config, const char *keys) {
    struct strings names = strings_words(config->arena, keys, " ");
    for (size_t i = 0; i < names.count; i++) {
        struct strings steps = strings_split(config->arena, names.items[i], ".");
        const struct json_value *value = config->language_model;
        for (size_t j = 0; j < steps.count; j++)
            value = json_member(value, steps.items[j]);
        if (value && value->kind != JSON_NULL)
            return value;
    }
    return NULL;
}

bool config_is_on(const struct json_value *value) {
    if (value && value->kind == JSON_STRING)
        return *value->string;
    return value && (value->number != 0 || value->count > 0);
}

int64_t config_size(const struct model_config *config, const char *keys) {
    const struct json_value *setting = config_setting(config, keys);
    if (!setting)
        return 0;
    const struct json_value *value =
        setting->kind == JSON_ARRAY && setting->count ? setting->items : setting;
    if (value->kind != JSON_NUMBER || !(value->number >= 0 && value->number <= INT32_MAX) ||
        value->number != (double)(int64_t)value->number)
        give_up("--model %s: %s must be a whole number from 0 to %d, without quotes", config->path,
                setting->key, INT32_MAX);
    return (int64_t)value->number;
}

const char *config_key_holding(const struct model_config *config, const char *words) {
    const struct json_value *settings = config->language_model;
    struct strings parts = strings_words(config->arena, words, " ");
    for (size_t i = 0; settings->kind == JSON_OBJECT && i < settings->count; i++)
        for (size_t j = 0; j < parts.count; j++)
            if (strstr(settings->items[i].key, parts.items[j]) && config_is_on(&settings->items[i]))
                return settings->items[i].key;
    return NULL;
}
