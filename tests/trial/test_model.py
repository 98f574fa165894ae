"""--model and --tensor-parallel. The configs hold the published sizes of the models named."""

import json

import pytest
from support import standins

from trial import trials

LLAMA_3_8B = {
    "hidden_size": 4096,
    "intermediate_size": 14336,
    "max_position_embeddings": 8192,
    "num_attention_heads": 32,
    "num_key_value_heads": 8,
    "rope_scaling": None,
    "vocab_size": 128256,
}
QWEN_3_6_35B_A3B = {
    "architectures": ["Qwen3_5MoeForConditionalGeneration"],
    "vision_config": {"hidden_size": 1152, "intermediate_size": 4304, "num_heads": 16},
    "text_config": {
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
    "ffn_hidden_size": 13696,
    "hidden_size": 4096,
    "kv_channels": 128,
    "multi_query_attention": True,
    "multi_query_group_num": 2,
    "num_attention_heads": 32,
    "padded_vocab_size": 151552,
    "seq_length": 131072,
}
GPT_2 = {"n_embd": 768, "n_head": 12, "n_inner": None, "n_positions": 1024, "vocab_size": 50257}
TINY = {"hidden_size": 128, "num_attention_heads": 2, "max_position_embeddings": 2100}
NAMES = "hidden intermediate heads kv_heads head_size experts topk longest_context vocabulary"
CHEAP = ["--op=rms_norm", "--provider=host", "--type=fp16", "--no-timing"]


def saved(folder, config):
    text = config if isinstance(config, str) else json.dumps(config, indent=2)
    (folder / "config.json").write_text(text)
    return folder / "config.json"


def sizes(shape):
    return {name: int(value) for name, value in (x.split("=") for x in shape.split(","))}


@pytest.mark.parametrize(
    ("config", "cards", "expected"),
    [
        (LLAMA_3_8B, 1, [4096, 14336, 32, 8, 128, 1, 1, 8192, 128256]),
        (LLAMA_3_8B, 16, [4096, 896, 2, 1, 128, 1, 1, 8192, 8016]),
        (QWEN_3_6_35B_A3B, 4, [2048, 128, 4, 1, 256, 256, 8, 32768, 62080]),
        ({"thinker_config": QWEN_3_6_35B_A3B}, 1, [2048, 512, 16, 2, 256, 256, 8, 32768, 248320]),
        (DEEPSEEK_V3, 16, [7168, 128, 8, 8, 192, 256, 8, 32768, 8080]),
        (GLM_4_9B, 2, [4096, 6848, 16, 1, 128, 1, 1, 32768, 75776]),
        (GPT_2, 2, [768, 1536, 6, 6, 64, 1, 1, 1024, 25152]),
    ],
)
def test_a_card_gets_its_share_of_the_model(card, tmp_path, config, cards, expected):
    model = ["--model", saved(tmp_path, config), f"--tensor-parallel={cards}"]
    single, batch = map(sizes, trials.run(card, *CHEAP, *model).report["shapes"])
    assert [single[name] for name in NAMES.split()] == expected
    assert (single["tokens"], batch["tokens"], batch["hidden"]) == (1, 32, single["hidden"])


def test_a_folder_and_whatever_python_or_an_editor_writes_are_read(card, tmp_path):
    config = {**TINY, "limit": [0.0, float("inf"), float("nan")], "names": {'"é\n😀': [[], {}]}}
    text = json.dumps(config, indent=1).replace("hidden_size", "hidden\\u005fsize")
    (tmp_path / "config.json").write_bytes(text.replace("\n", "\r\n").encode("utf-16"))
    assert "hidden=128," in trials.run(card, *CHEAP, "--model", tmp_path).report["shapes"][0]


def test_a_dense_model_skips_the_experts(card, tmp_path):
    chosen = ["--provider=host,composed", "--type=fp16", "--no-timing", "--model"]
    dense = trials.run(card, *chosen, saved(tmp_path, {**TINY, "vocab_size": 1000}))
    assert len(dense.report["ops"]) == 9
    assert dense.candidate("linear", "host/linear")["detail"] == "17 inputs"
    mixtral = {**TINY, "num_local_experts": 4, "num_experts_per_tok": 2}
    assert len(trials.run(card, *chosen, saved(tmp_path, mixtral)).report["ops"]) == 16


def test_a_delta_net_is_tried_at_its_own_sizes(card, tmp_path):
    chosen = [
        "--op=causal_conv1d,gated_delta_rule,gated_rms_norm",
        "--provider=host",
        "--type=fp32",
    ]
    config = {**QWEN_3_6_35B_A3B["text_config"], "linear_value_head_dim": 64}
    trial = trials.run(card, *chosen, "--model", saved(tmp_path, config), "--tensor-parallel=4")
    single = sizes(trial.report["shapes"][0])
    names = "heads", "key_heads", "key_size", "value_size"
    assert [single[f"delta_{name}"] for name in names] == [8, 4, 128, 64]
    # The floats that one token's call reads and writes.
    floats = {"causal_conv1d": (2 + 4 + 2 * 3) * 1536, "gated_rms_norm": 25 * 64}
    floats["gated_delta_rule"] = 8 * 128 + 16 * 64 + 2 * 8 * 64 * 128
    for op, count in floats.items():
        assert trial.case(op)["shapes"][0]["bytes"] == pytest.approx(4 * count, abs=100)


def test_the_models_longest_context_is_tried(corex4, tmp_path):
    name = "ixformer/infer_xllm_attention"
    env = {**corex4.standin.env, **standins.behaviour(paged_attention="long_context")}
    chosen = ["--op=paged_attention", "--provider", name, "--type=fp16"]
    trial = trials.run(corex4.build, *chosen, "--model", saved(tmp_path, TINY), env=env)
    assert "context=2100" in trial.candidate("paged_attention", name, "cpu/fp16/hnd")["detail"]
    assert trial.status == 1


@pytest.mark.parametrize(
    ("config", "cards", "words"),
    [
        ("", 1, "is not JSON: line 1: expected a value, but the text ends"),
        ('{\n"a": 1,\n}', 1, "line 3: expected a name in double quotes"),
        ('{"a": "\\x"}', 1, "expected an escape"),
        ('{"a": 1} x', 1, "expected the end of the text"),
        pytest.param("[" * 100000, 1, "at most 64 levels", id="deep"),
        ("[]", 1, "gives no hidden_size"),
        ({"text_config": {"hidden_size": 2560}}, 1, "gives no num_attention_heads"),
        ({**TINY, "hidden_size": "128"}, 1, "hidden_size must be a whole number"),
        ({**TINY, "head_dim": -1}, 1, "head_dim must be a whole number"),
        ({**TINY, "head_dim": 1e300}, 1, "head_dim must be a whole number"),
        ({**TINY, "head_dim": 100}, 1, "head_size must be a multiple of 8"),
        ({**TINY, "hidden_size": 8, "num_attention_heads": 16}, 1, "head_size"),
        ({**TINY, "num_experts": 8}, 1, "gives no num_experts_per_tok"),
        ({**TINY, "linear_num_value_heads": 8}, 1, "gives no linear_num_key_heads"),
        (LLAMA_3_8B, 3, "3 does not divide the model's number of heads, 32"),
        (LLAMA_3_8B, 0, "from 1 to 1024"),
    ],
)
def test_a_config_that_cannot_be_used_is_named(card, tmp_path, config, cards, words):
    model = ["--model", saved(tmp_path, config), f"--tensor-parallel={cards}"]
    done = trials.run_text(card, "--no-profile", *model)
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr
