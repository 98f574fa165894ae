#include "model_families.h"

#include "common/text.h"

// tests/matrix/transformers holds these lists to the models that transformers builds. It has none
// for baichuan, deepseek, internlm2, minicpm and qwen, whose rules are those of their own model
// files.
static const char *const model_types[] = {
    [FAMILY_HEADS_SPLIT_WIDTH] =
        "apertus arcee aria_text baichuan bitnet bloom codegen cohere cohere2 dbrx deepseek "
        "diffllama "
        "ernie4_5_moe exaone4 exaone_moe falcon flex_olmo glm4_moe gpt2 gpt_bigcode gpt_neo "
        "gpt_neox gptj granite granitemoe granitemoeshared hyperclovax internlm2 jais2 jamba llama "
        "minicpm minimax mistral mixtral mllama_text_model olmo olmo2 olmo3 olmo_hybrid olmoe opt "
        "persimmon phi phi3 phimoe "
        "qwen qwen2 qwen2_5_vl qwen2_5_vl_text qwen2_moe qwen2_vl qwen2_vl_text qwen3_moe smollm3 "
        "stablelm starcoder2",
    [FAMILY_KV_FOR_EACH_HEAD] =
        "apertus arcee baichuan bloom codegen cohere cohere2 gpt2 gpt_neo gpt_neox gptj granite "
        "granitemoe llama olmo olmo2 olmo3 olmoe opt persimmon phi phi3 qwen",
    [FAMILY_MULTI_QUERY] = "falcon gpt_bigcode",
    [FAMILY_FOUR_WIDTHS] = "bloom codegen falcon gpt2 gpt_bigcode gpt_neo gptj",
    [FAMILY_HAS_EXPERTS] =
        "afmoe aria_text axk1 axk2 cohere2_moe dbrx deepseek_v2 deepseek_v3 deepseek_v32 "
        "deepseek_v4 ernie4_5_moe exaone_moe flex_olmo glm4_moe glm4_moe_lite glm_moe_dsa gpt_oss "
        "granitemoe granitemoe_swa granitemoeshared hy_v3 hy_v4 inkling_text jamba jetmoe "
        "kimi_linear laguna llama4_text longcat_flash mellum mimo_v2_flash minimax minimax_m2 "
        "minimax_m3_vl_text mixtral olmoe phimoe qwen2_moe qwen3_5_moe_text qwen3_moe qwen3_next "
        "solar_open zaya",
    [FAMILY_EXPERTS_SHARE_KEY] =
        "aria_text cohere2_moe flex_olmo gpt_oss granitemoe granitemoeshared jamba llama4_text "
        "minimax minimax_m2 minimax_m3_vl_text mixtral olmoe phimoe",
    [FAMILY_COUNTS_BOTH_HALVES] = "moshi qwen recurrent_gemma",
    [FAMILY_ADJUSTS_INTERMEDIATE] = "lfm2",
};

bool family_has(const char *model_type, enum family_rule rule) {
    return string_among(model_type, model_types[rule]);
}
