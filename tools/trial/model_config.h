// The settings of a language model, in a Hugging Face config.json.
#ifndef TRIAL_MODEL_CONFIG_H
#define TRIAL_MODEL_CONFIG_H

#include "common/json_reader.h"

#include <stdint.h>

struct model_config {
    struct arena *arena;
    const char *path;
    const struct json_value *whole, *language_model;
    const char *type; // the language model's model_type, or ""
};

// `path` is the file or its folder. Gives up if it holds no JSON.
struct model_config config_read(struct arena *arena, const char *path);

// Model families differ in their names, so `keys` holds several, with blanks between them. The
// first whose value is not null counts. A dot leads into an object, as in attn_config.kv_n_heads.
const struct json_value *config_setting(const struct model_config *config, const char *keys);
// Whether a value is there and is none of null, false, 0, "", [] and {}.
bool config_is_on(const struct json_value *value);
// 0 if there is none. Of a list with a size for each layer, the first layer's. Gives up on a value
// that is no size.
int64_t config_size(const struct model_config *config, const char *keys);
// The first key that holds one of the words and whose value is on, or NULL.
const char *config_key_holding(const struct model_config *config, const char *words);

#endif
