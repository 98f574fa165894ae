"""Parts of published configs, and the sizes that those models have.

tests/matrix/transformers holds SIZES to the weights of each model that transformers can build.
"""

LLAMA_3_8B = {
    "model_type": "llama",
    "hidden_size": 4096,
    "intermediate_size": 14336,
    "max_position_embeddings": 8192,
    "num_attention_heads": 32,
    "num_key_value_heads": 8,
    "rope_scaling": None,
    "vocab_size": 128256,
}
QWEN_3_6_35B_A3B = {
    "model_type": "qwen3_5_moe",
    "architectures": ["Qwen3_5MoeForConditionalGeneration"],
    "vision_config": {"hidden_size": 1152, "intermediate_size": 4304, "num_heads": 16},
    "text_config": {
        "model_type": "qwen3_5_moe_text",
        "head_dim": 256,
        "hidden_size": 2048,
        "linear_key_head_dim": 128,
        "linear_num_key_heads": 16,
        "linear_num_value_heads": 32,
        "linear_value_head_dim": 128,
        "max_position_embeddings": 262144,
        "moe_intermediate_size": 512,
        "num_attention_heads": 16,
        "num_experts": 256,
        "num_experts_per_tok": 8,
        "num_key_value_heads": 2,
        "rms_norm_eps": 1e-06,
        "vocab_size": 248320,
    },
}
DEEPSEEK_V3 = {
    "model_type": "deepseek_v3",
    "first_k_dense_replace": 3,
    "kv_lora_rank": 512,
    "n_group": 8,
    "n_shared_experts": 1,
    "scoring_func": "sigmoid",
    "hidden_size": 7168,
    "intermediate_size": 18432,
    "max_position_embeddings": 163840,
    "moe_intermediate_size": 2048,
    "n_routed_experts": 256,
    "num_attention_heads": 128,
    "num_experts_per_tok": 8,
    "num_key_value_heads": 128,
    "qk_nope_head_dim": 128,
    "qk_rope_head_dim": 64,
    "vocab_size": 129280,
}
GLM_4_9B = {
    "model_type": "chatglm",
    "ffn_hidden_size": 13696,
    "hidden_size": 4096,
    "kv_channels": 128,
    "multi_query_attention": True,
    "multi_query_group_num": 2,
    "num_attention_heads": 32,
    "padded_vocab_size": 151552,
    "seq_length": 131072,
}
GPT_2 = {
    "model_type": "gpt2",
    "n_embd": 768,
    "n_head": 12,
    "n_inner": None,
    "n_positions": 1024,
    "vocab_size": 50257,
}
GEMMA_3_12B = {
    "model_type": "gemma3",
    "text_config": {
        "model_type": "gemma3_text",
        "hidden_size": 3840,
        "intermediate_size": 15360,
        "num_attention_heads": 16,
        "num_key_value_heads": 8,
        "sliding_window": 1024,
    },
}
NEMOTRON_SUPER_49B = {
    "model_type": "nemotron-nas",
    "block_configs": [{"attention": {"n_heads_in_group": 8}, "ffn": {"ffn_mult": 2.625}}],
    "hidden_size": 8192,
    "intermediate_size": None,
    "num_attention_heads": 64,
    "num_key_value_heads": None,
}
DBRX = {
    "model_type": "dbrx",
    "attn_config": {"kv_n_heads": 8, "clip_qkv": 8, "rope_theta": 500000},
    "d_model": 6144,
    "ffn_config": {"ffn_hidden_size": 10752, "moe_num_experts": 16, "moe_top_k": 4},
    "max_seq_len": 32768,
    "n_heads": 48,
    "vocab_size": 100352,
}
KIMI_LINEAR = {
    "model_type": "kimi_linear",
    "hidden_size": 2304,
    "kv_lora_rank": 512,
    "moe_intermediate_size": 1024,
    "num_attention_heads": 32,
    "num_experts": 256,
    "num_experts_per_token": 8,
    "qk_nope_head_dim": 128,
    "qk_rope_head_dim": 64,
    "vocab_size": 163840,
}
QWEN_7B = {
    "model_type": "qwen",
    "hidden_size": 4096,
    "intermediate_size": 22016,
    "kv_channels": 128,
    "num_attention_heads": 32,
    "seq_length": 8192,
    "vocab_size": 151936,
}
QWEN_2_5_VL_7B = {
    "model_type": "qwen2_5_vl",
    "hidden_size": 3584,
    "intermediate_size": 18944,
    "num_attention_heads": 28,
    "num_key_value_heads": 4,
    "rope_scaling": {"type": "mrope", "mrope_section": [16, 24, 24]},
    "vision_config": {"hidden_size": 1280},
    "vocab_size": 152064,
}
QWEN_2_VL_2B = {
    "model_type": "qwen2_vl",
    "hidden_size": 1536,
    "intermediate_size": 8960,
    "num_attention_heads": 12,
    "num_key_value_heads": 2,
    "vocab_size": 151936,
}
MIXTRAL_8X22B = {
    "model_type": "mixtral",
    "hidden_size": 6144,
    "intermediate_size": 16384,
    "num_attention_heads": 48,
    "num_experts_per_tok": 2,
    "num_key_value_heads": 8,
    "num_local_experts": 8,
    "vocab_size": 32768,
}
FALCON_7B = {
    "model_type": "falcon",
    "hidden_size": 4544,
    "multi_query": True,
    "new_decoder_architecture": False,
    "num_attention_heads": 71,
    "vocab_size": 65024,
}
FALCON_40B = {
    **FALCON_7B,
    "hidden_size": 8192,
    "new_decoder_architecture": True,
    "num_attention_heads": 128,
    "num_kv_heads": 8,
}

SIZE_NAMES = "hidden", "intermediate", "heads", "kv_heads", "head_size", "experts", "topk"
# A model with latent attention has the heads of its cache.
SIZES = {
    "llama": (LLAMA_3_8B, [4096, 14336, 32, 8, 128, 1, 1]),
    "qwen3.6": (QWEN_3_6_35B_A3B, [2048, 512, 16, 2, 256, 256, 8]),
    "deepseek": (DEEPSEEK_V3, [7168, 2048, 128, 1, 576, 256, 8]),
    "glm": (GLM_4_9B, [4096, 13696, 32, 2, 128, 1, 1]),
    "gpt2": (GPT_2, [768, 3072, 12, 12, 64, 1, 1]),
    "dbrx": (DBRX, [6144, 10752, 48, 8, 128, 16, 4]),
    "kimi": (KIMI_LINEAR, [2304, 1024, 32, 1, 576, 256, 8]),
    "qwen": (QWEN_7B, [4096, 11008, 32, 32, 128, 1, 1]),
    "qwen2-vl": (QWEN_2_VL_2B, [1536, 8960, 12, 2, 128, 1, 1]),
    "qwen2.5-vl": (QWEN_2_5_VL_7B, [3584, 18944, 28, 4, 128, 1, 1]),
    "mixtral": (MIXTRAL_8X22B, [6144, 16384, 48, 8, 128, 8, 2]),
    "falcon-7b": (FALCON_7B, [4544, 18176, 71, 1, 64, 1, 1]),
    "falcon-40b": (FALCON_40B, [8192, 32768, 128, 8, 64, 1, 1]),
}


def sizes(shape):
    """A shape as the trial prints it, by name."""
    return {name: int(value) for name, value in (x.split("=") for x in shape.split(","))}
