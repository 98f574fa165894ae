"""The sizes that a model really has: those of the weights that transformers makes for its config.

Only tests/matrix/transformers has the packages for this file.
"""

import collections
import contextlib
import copy
import re

import torch
from transformers import CONFIG_MAPPING, AutoModelForCausalLM, AutoModelForImageTextToText
from transformers.pytorch_utils import Conv1D

FEW_LAYERS = 8
HEAD_SIZE_NAMES = ("head_dim", "head_size", "attention_head_size", "dim_head")


def _with_few_layers(config):
    """Eight layers have every kind that most models have, and are much quicker to build."""
    if isinstance(config.get("text_config"), dict):
        return {**config, "text_config": _with_few_layers(config["text_config"])}
    count = config.get("num_hidden_layers") or 0
    if count <= FEW_LAYERS:
        return config
    lists = {
        k: v[:FEW_LAYERS] for k, v in config.items() if isinstance(v, list) and len(v) == count
    }
    return {**config, **lists, "num_hidden_layers": FEW_LAYERS}


def build(config):
    """The model without memory, or None if transformers does not take the config."""
    for settings in (_with_few_layers(config), config):
        for maker in (AutoModelForCausalLM, AutoModelForImageTextToText):
            with contextlib.suppress(Exception), torch.device("meta"):
                kind = CONFIG_MAPPING[config["model_type"]]
                return maker.from_config(kind.from_dict(copy.deepcopy(settings)))
    return None


def _products(module):
    """Each linear layer below the module, as (name, inputs, outputs)."""
    for name, layer in module.named_modules():
        if isinstance(layer, torch.nn.Linear):
            yield name, layer.in_features, layer.out_features
        elif isinstance(layer, Conv1D):
            yield (name, *layer.weight.shape)


def _heads_of(attention):
    """The heads, KV heads and head size of an attention layer; None for any other layer."""
    sizes = [getattr(attention, name) for name in HEAD_SIZE_NAMES if hasattr(attention, name)]
    products = _products(attention)
    widths = {name.removesuffix(".linear").rpartition(".")[2]: sides for name, *sides in products}

    def width(names, side):
        return next((widths[name][side] for name in names.split() if name in widths), None)

    query, merged = width("q_proj q_b_proj query", 1), width("o_proj out_proj c_proj dense", 0)
    if not query or query == 2 * (merged or 0):  # Its projection is fused, or holds a gate too.
        query = merged
    key = width("k_proj kv_proj key", 1)
    fused = width("qkv_proj query_key_value c_attn Wqkv", 1)
    if not sizes or not query or not (key or fused):
        return None
    return query // sizes[0], (key or (fused - query) // 2) // sizes[0], sizes[0]


def measure(model):
    """For each kind of size, the values that some layer has."""
    found = collections.defaultdict(set)
    for name, module in model.named_modules():
        if "Attention" in type(module).__name__ and (heads := _heads_of(module)):
            found["attention"].add(heads)
        if hasattr(module, "kv_a_proj_with_mqa"):
            found["latent"].add(module.kv_a_proj_with_mqa.out_features)
        if isinstance(getattr(module, "top_k", None), int):
            found["topk"].add(module.top_k)
        if type(module).__name__ == "AriaTextMoELayer":
            found["topk"].add(module.config.moe_topk)
        if type(module).__name__ == "DbrxExpertGLU":  # It stacks the experts in one matrix.
            rows, width = module.w2.shape
            count = module.moe_num_experts
            found["experts"].add((count, *sorted([rows // count, width])))
        if hasattr(module, "num_v_heads") and hasattr(module, "num_k_heads"):
            net = module.num_v_heads, module.num_k_heads, module.head_k_dim, module.head_v_dim
            found["delta"].add(net)
        if re.search("experts|moe|mlp", name):
            for weight in module.parameters(recurse=False):
                if weight.dim() == 3:
                    found["experts"].add((weight.shape[0], *sorted(weight.shape[1:])))
    for name, inputs, outputs in _products(model):
        if not re.search("attn|attention|lm_head", name):
            found["mlp"].add((inputs, outputs))
    words = (model.get_output_embeddings() or model.lm_head).weight.shape[0]
    found["vocabulary"].add((words + 63) // 64 * 64)  # as vLLM pads it
    return found


def lacking(model, shape):
    """Those of a shape's sizes that no layer of the model has."""
    found = measure(model)
    heads = shape["heads"], shape["kv_heads"], shape["head_size"]
    widths = shape["intermediate"], shape["hidden"]
    wanted = {"latent": shape["head_size"]} if found["latent"] else {"attention": heads}
    if shape["experts"] > 1 or found["experts"]:
        wanted.update(experts=(shape["experts"], *sorted(widths)), topk=shape["topk"])
    else:
        wanted["mlp"] = widths
    if "delta_heads" in shape:
        names = "heads", "key_heads", "key_size", "value_size"
        wanted["delta"] = tuple(shape[f"delta_{name}"] for name in names)
    if "vocabulary" in shape:
        wanted["vocabulary"] = shape["vocabulary"]
    return {kind: (size, found[kind]) for kind, size in wanted.items() if size not in found[kind]}
