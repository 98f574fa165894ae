import torch


def moe_topk_softmax(gating_output, topk):
    return tuple(gating_output.softmax(-1).topk(topk))


_library = torch.library.Library("ixformer", "DEF")
_library.define("moe_topk_softmax(Tensor gating_output, int topk) -> (Tensor, Tensor)")
_library.impl("moe_topk_softmax", moe_topk_softmax, "CPU")
