"""--model and --tensor-parallel."""

import json
import re

import pytest
from support import standins

from trial import models, trials
from trial.models import DEEPSEEK_V3, GLM_4_9B, GPT_2, LLAMA_3_8B, QWEN_3_6_35B_A3B, sizes

TINY = {
    "model_type": "llama",
    "hidden_size": 128,
    "intermediate_size": 512,
    "num_attention_heads": 2,
    "max_position_embeddings": 2100,
}
NAMES = "hidden intermediate heads kv_heads head_size experts topk longest_context vocabulary"
CHEAP = ["--op=rms_norm", "--provider=host", "--type=fp16", "--no-timing"]


def saved(folder, config):
    text = config if isinstance(config, str) else json.dumps(config, indent=2)
    (folder / "config.json").write_text(text)
    return folder / "config.json"


@pytest.mark.parametrize("name", models.SIZES)
def test_a_published_model_is_tried_at_its_own_sizes(card, tmp_path, name):
    config, expected = models.SIZES[name]
    for shape in trials.run(card, *CHEAP, "--model", saved(tmp_path, config)).report["shapes"]:
        assert [sizes(shape)[size] for size in models.SIZE_NAMES] == expected


@pytest.mark.parametrize(
    ("config", "cards", "expected"),
    [
        (LLAMA_3_8B, 1, [4096, 14336, 32, 8, 128, 1, 1, 8192, 128256]),
        (LLAMA_3_8B, 16, [4096, 896, 2, 1, 128, 1, 1, 8192, 8016]),
        (QWEN_3_6_35B_A3B, 4, [2048, 128, 4, 1, 256, 256, 8, 32768, 62080]),
        ({"thinker_config": QWEN_3_6_35B_A3B}, 1, [2048, 512, 16, 2, 256, 256, 8, 32768, 248320]),
        (DEEPSEEK_V3, 16, [7168, 128, 8, 1, 576, 256, 8, 32768, 8080]),
        (GLM_4_9B, 2, [4096, 6848, 16, 1, 128, 1, 1, 32768, 75776]),
        (GPT_2, 2, [768, 1536, 6, 6, 64, 1, 1, 1024, 25152]),
    ],
)
def test_a_card_gets_its_share_of_the_model(card, tmp_path, config, cards, expected):
    model = ["--model", saved(tmp_path, config), f"--tensor-parallel={cards}"]
    single, batch, *chunks = map(sizes, trials.run(card, *CHEAP, *model).report["shapes"])
    assert [single[name] for name in NAMES.split()] == expected
    assert (single["tokens"], batch["tokens"], batch["hidden"]) == (1, 32, single["hidden"])
    assert [(x["tokens"], x["hidden"]) for x in chunks] == [
        (n, batch["hidden"]) for n in (4096, 1023)
    ]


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
    mixtral = {**TINY, "model_type": "mixtral", "num_key_value_heads": 2}
    mixtral.update(num_local_experts=4, num_experts_per_tok=2)
    assert len(trials.run(card, *chosen, saved(tmp_path, mixtral)).report["ops"]) == 16


def test_latent_attention_skips_the_operators_of_ordinary_attention(card, tmp_path):
    chosen = ["--provider=host", "--type=fp16", "--no-timing", "--model"]
    ordinary = trials.run(card, *chosen, saved(tmp_path, TINY)).report["ops"]
    latent = saved(tmp_path, {**TINY, "kv_lora_rank": 64, "qk_rope_head_dim": 16})
    skipped = {"rotary_embedding", "reshape_and_cache", "paged_attention", "prefill_attention"}
    assert set(ordinary) - set(trials.run(card, *chosen, latent).report["ops"]) == skipped
    page = trials.run_text(card, "--no-profile", "--op=reshape_and_cache", *chosen, latent).stdout
    assert "kv_heads=1,head_size=80," in page
    assert "Not covered in this model: latent attention" in page


@pytest.mark.parametrize(
    ("config", "cards", "keys", "open_sizes"),
    [
        (models.GEMMA_3_12B, 2, "head_dim", ["head_size"]),
        (
            models.NEMOTRON_SUPER_49B,
            4,
            "num_key_value_heads or head_dim or intermediate_size",
            ["intermediate", "kv_heads", "head_size"],
        ),
        ({**TINY, "model_type": "mistral"}, 1, "num_key_value_heads", ["kv_heads"]),
        (
            {**TINY, "model_type": None},
            1,
            "num_key_value_heads or head_dim",
            ["kv_heads", "head_size"],
        ),
        ({**TINY, "num_experts": 8, "moe_k": 2}, 1, "moe_intermediate_size", ["intermediate"]),
        ({**DEEPSEEK_V3, "n_routed_experts": None}, 1, "num_experts", ["experts"]),
        ({**DEEPSEEK_V3, "kv_lora_rank": None}, 1, "kv_lora_rank", ["head_size"]),
        (
            {**TINY, "text_config": {**TINY, "hidden_size": None}},
            1,
            "hidden_size",
            ["hidden", "head_size"],
        ),
    ],
)
def test_a_size_that_is_left_open_is_asked_for(card, tmp_path, config, cards, keys, open_sizes):
    model = ["--model", saved(tmp_path, config), f"--tensor-parallel={cards}"]
    done = trials.run_text(card, "--no-profile", *model)
    assert (done.returncode, done.stdout) == (2, "")
    assert f"gives no {keys}, " in done.stderr
    shape = re.search(r"--shape ([\w=,]+)", done.stderr)[1]
    assert re.findall(r"(\w+)=N", shape) == open_sizes
    filled = shape.replace("kv_heads=N", "kv_heads=1").replace("=N", "=64")
    (tried,) = trials.run(card, *CHEAP, "--shape", filled).report["shapes"]
    assert tried == filled
    assert sizes(tried)["heads"] * cards == config.get("text_config", config)["num_attention_heads"]


@pytest.mark.parametrize(
    ("settings", "parts"),
    [
        ({"hidden_act": "silu", "rope_scaling": None, "layer_types": ["full_attention"]}, []),
        ({"sliding_window": 64, "use_sliding_window": False, "partial_rotary_factor": 1.0}, []),
        ({"intermediate_size": [512, 512], "quantization_config": {}, "num_experts": 0}, []),
        ({"sliding_window": 64}, ["sliding-window attention"]),
        ({"intermediate_size": [512, 256]}, ["layers of other sizes than the first"]),
        ({"layer_types": ["mamba", "attention", "mamba"]}, ["layers of the type mamba"]),
        ({"linear_attn_config": {"head_dim": 128}}, ["linear attention"]),
        ({"hidden_act": "gelu\x1b[2J"}, ["the activation gelu\x1b[2J"]),
        ({"quantization_config": {"bits": 4}}, ["quantised weights"]),
        ({"max_position_embeddings": 10**7}, ["contexts past 524288"]),
        ({"max_position_embeddings": None}, ["long contexts"]),
        ({"vocab_size": None}, ["the product over the vocabulary"]),
        (models.QWEN_2_5_VL_7B, ["multimodal rotary embedding", "the vision encoder"]),
        (
            {**DEEPSEEK_V3, "max_position_embeddings": 4096},
            [
                "latent attention, with its cache and rotary embedding",
                "shared experts",
                "the MLP of the layers without experts",
                "routing by sigmoid",
                "routing by groups of experts",
            ],
        ),
    ],
)
def test_the_parts_that_are_not_covered_are_named(card, tmp_path, settings, parts):
    model = ["--model", saved(tmp_path, {**TINY, "vocab_size": 1000, **settings})]
    named = trials.run(card, *CHEAP, *model).report["not_covered"]
    assert [phrase.rpartition(" (")[0] for phrase in named] == parts
    page = trials.run_text(card, "--no-profile", *CHEAP, *model).stdout
    assert page.count("Not covered in this model") == len(parts) and "\x1b" not in page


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
        ({**TINY, "hidden_size": 8, "num_attention_heads": 16}, 1, "gives no head_dim"),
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
