"""--model beside the models that transformers builds. tests/matrix/transformers runs this."""

import json
import re

import pytest
from support import host
from transformers import CONFIG_MAPPING
from transformers.models.auto.modeling_auto import MODEL_FOR_CAUSAL_LM_MAPPING_NAMES

from trial import built_models, models

# The keys that a config may leave to its class, by the size that they give.
LEFT_OUT = [
    "",
    "head_dim attention_head_dim kv_channels",
    "num_key_value_heads num_kv_heads multi_query",
    "intermediate_size ffn_hidden_size ffn_dim n_inner",
    "moe_intermediate_size",
    "num_experts n_routed_experts num_local_experts moe_num_experts",
    "num_experts_per_tok num_experts_per_token",
    "kv_lora_rank",
]
# These have a rule in the trial's table, which only a comparison can hold. DBRX's default config
# does not build, so its published one stands in.
FAMILIES = (host.SOURCE / "tools/trial/model_families.c").read_text()
MUST_BE_READ = set(re.findall(r"\w+", FAMILIES.split("[FAMILY_HAS_EXPERTS]")[0].split("= {")[1]))
MUST_BE_READ.remove("dbrx")


def read(config, folder):
    """The first shape of a trial of that config, or None if it asks for a size."""
    (folder / "config.json").write_text(json.dumps(config))
    words = ["--json", "--no-profile", "--no-timing", "--op=rms_norm", "--provider=host"]
    trial = host.BUILD / "bin/ixbridge-trial"
    done = host.run(trial, *words, "--type=fp16", "--model", folder, check=False)
    report = json.loads(done.stdout)
    if done.returncode == 2:
        assert re.search("--shape .*=N|, but ", report["error"])
        return None
    return models.sizes(report["shapes"][0])


def variant(config, left_out):
    """Without those keys, and at a width where no class's default is right by chance."""
    if isinstance(config.get("text_config"), dict):
        return {**config, "text_config": variant(config["text_config"], left_out)}
    changed = {key: value for key, value in config.items() if key not in left_out.split()}
    heads = next(
        (key for key in ("num_attention_heads", "n_head", "num_heads") if key in config), 0
    )
    width = next((key for key in ("hidden_size", "n_embd") if key in config), 0)
    if heads and width and isinstance(config[heads], int):
        changed[heads] = 2 * config[heads]
        changed[width] = 104 * changed[heads]
    return changed


@pytest.mark.parametrize("name", models.SIZES)
def test_the_sizes_that_ci_expects(name):
    config, expected = models.SIZES[name]
    if config["model_type"] not in CONFIG_MAPPING:
        pytest.skip("this model's code comes with its weights")
    shape = dict(zip(models.SIZE_NAMES, expected))
    assert built_models.lacking(built_models.build(config), shape) == {}


def test_gemma_3_has_another_head_size_than_its_width_over_its_heads():
    assert built_models.measure(built_models.build(models.GEMMA_3_12B))["attention"] >= {
        (16, 8, 256)
    }


@pytest.mark.parametrize("model_type", MODEL_FOR_CAUSAL_LM_MAPPING_NAMES)
def test_a_config_is_read_right_or_refused(model_type, tmp_path):
    try:
        saved = json.loads(CONFIG_MAPPING[model_type]().to_json_string())
    except Exception:
        pytest.skip("this class has no default config")
    variants = {"as saved": saved, **{keys: variant(saved, keys) for keys in LEFT_OUT}}
    tried, wrong, refusals, compared = [], {}, 0, 0
    for name, config in variants.items():
        if config in tried:
            continue
        tried.append(config)
        shape = read(config, tmp_path)
        refusals += shape is None
        if shape and (model := built_models.build(config)):
            compared += 1
            if lacking := built_models.lacking(model, shape):
                wrong[name] = lacking
    assert not wrong, wrong
    assert compared or model_type not in MUST_BE_READ
    if not compared and refusals < len(tried):
        pytest.skip("transformers builds no model from its own default config")
