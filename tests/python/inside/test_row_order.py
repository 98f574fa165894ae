"""A MoE layer from the single steps is right or raises, whatever is done with its rows."""

import contextlib
import gc
import threading
from concurrent.futures import ThreadPoolExecutor

import ixbridge
import pytest
import torch
from torch.multiprocessing.reductions import StorageWeakRef
from values import formulas

TOKENS, HIDDEN, EXPERTS, TOPK = 6, 48, 5, 2
# With this width, both products of a layer have one shape.
INNER = HIDDEN // 2


class Layer:
    def __init__(self, seed=0, ops=ixbridge):
        generator = torch.Generator().manual_seed(seed)
        self.x = torch.randn(TOKENS, HIDDEN, generator=generator)
        self.w13 = torch.randn(EXPERTS, 2 * INNER, HIDDEN, generator=generator) / 8
        self.w2 = torch.randn(EXPERTS, HIDDEN, INNER, generator=generator) / 8
        self.logits = torch.randn(TOKENS, EXPERTS, generator=generator)
        self.ops = ops

    def begin(self):
        self.weights, self.ids, _ = self.ops.topk_softmax(self.logits, TOPK)
        self.src_dst, self.dst_src, self.sizes, _ = self.ops.moe_gen_idx(self.ids, EXPERTS)
        rows = self.ops.moe_expand_input(self.x, self.src_dst, self.dst_src, TOPK)
        self.inner = self.ops.silu_and_mul(self.ops.group_gemm(rows, self.w13, self.sizes, HIDDEN))
        return self

    def rows(self, restored):
        order = self.dst_src if restored else None
        return self.ops.group_gemm(self.inner, self.w2, self.sizes, HIDDEN, order)

    def assert_right(self, rows):
        layer = self.ops.moe_combine_result(rows, self.weights)
        both = torch.einsum("tkoh,th->tko", self.w13[self.ids.long()], self.x)
        inner = formulas.silu_and_mul(both.flatten(0, 1)).float().view(TOKENS, TOPK, INNER)
        expected = torch.einsum("tkhi,tki,tk->th", self.w2[self.ids.long()], inner, self.weights)
        torch.testing.assert_close(layer.float(), expected, atol=0.02, rtol=0.02)

    def assert_refused(self, rows):
        with pytest.raises(RuntimeError, match=r"sorted by expert.*dst_to_src=dst_src"):
            self.ops.moe_combine_result(rows, self.weights)


@pytest.fixture(autouse=True)
def end_with_a_right_chain():
    """A refused chain goes on refusing rows of its shape, which other tests may use."""
    yield
    Layer().begin().rows(restored=True)


SAME_VALUES = {
    "itself": lambda rows: rows,
    "view": lambda rows: rows.view(TOKENS, TOPK, HIDDEN),
    "clone": torch.clone,
    "fp16": lambda rows: rows.half(),
    "bf16 and back": lambda rows: rows.bfloat16().float(),
    "transposed memory": lambda rows: rows.t().contiguous().t(),
    "numpy": lambda rows: torch.from_numpy(rows.numpy().copy()),
}


@pytest.mark.parametrize("mode", [contextlib.nullcontext, torch.inference_mode])
@pytest.mark.parametrize("way", SAME_VALUES)
def test_rows_pass_only_in_source_order(way, mode):
    passed = SAME_VALUES[way]
    with mode():
        layer = Layer().begin()
        layer.assert_right(passed(layer.rows(restored=True)))

        rows = layer.begin().rows(restored=False)
        for _ in "first", "again":
            layer.assert_refused(passed(rows))
        layer.assert_right(passed(rows[layer.src_dst.long()]))

        rows = layer.begin().rows(restored=False)
        rows[layer.dst_src.long()] = rows.clone()
        layer.assert_right(passed(rows))


def test_changed_or_wrongly_reordered_rows_are_refused():
    layer = Layer().begin()
    rows = layer.rows(restored=False)
    layer.assert_refused(rows[layer.dst_src.long()])
    layer.assert_refused(rows * 2.5)
    layer.assert_refused(rows.add_(1))  # as an all-reduce does


def test_changed_rows_of_the_documented_chain_are_taken():
    layer = Layer().begin()
    rows = layer.rows(restored=True) * 2
    layer.weights /= 2
    doubled = ixbridge.moe_combine_result(rows, layer.weights)
    torch.testing.assert_close(doubled, ixbridge.moe_combine_result(rows / 2, layer.weights * 2))


def test_a_finished_chain_keeps_no_product():
    layer = Layer().begin()
    rows = ixbridge.moe_expand_input(layer.x, None, layer.dst_src, TOPK)
    products = [ixbridge.group_gemm(rows, layer.w13, layer.sizes, HIDDEN), layer.rows(True)]
    memories = [StorageWeakRef(product.storage()) for product in products]
    del products
    assert all(memory.expired() for memory in memories)


def test_a_chain_of_one_product():
    layer = Layer().begin()
    rows = ixbridge.moe_expand_input(layer.x, None, layer.dst_src, TOPK)
    rows = ixbridge.group_gemm(rows, layer.w13, layer.sizes, HIDDEN)
    layer.assert_refused(rows.half())
    ixbridge.moe_combine_result(rows[layer.src_dst.long()], layer.weights)


def test_a_caller_that_expands_by_itself():
    layer = Layer().begin()
    layer.rows(restored=True)
    _, dst_src, sizes, _ = ixbridge.moe_gen_idx(layer.ids.flip(0), EXPERTS)
    rows = ixbridge.group_gemm(layer.x[dst_src.long() // TOPK], layer.w13, sizes, HIDDEN)
    layer.assert_refused(rows)


def test_through_torch_ops():
    layer = Layer(ops=torch.ops.ixbridge).begin()
    layer.assert_refused(layer.rows(restored=False).half())
    layer.assert_right(layer.begin().rows(restored=True))


@pytest.mark.parametrize("restored", [False, True])
def test_a_second_layer_that_begins_before_the_first_ends(restored):
    first = Layer(1).begin()
    rows = first.rows(restored)
    second = Layer(2).begin()
    (first.assert_right if restored else first.assert_refused)(rows)
    second.assert_right(second.rows(restored=True))


def test_another_threads_chain_neither_refuses_nor_excuses():
    def beside(restored):
        thread = threading.Thread(target=lambda: Layer(1).begin().rows(restored))
        thread.start()
        thread.join()
        gc.collect()

    layer = Layer().begin()
    rows = layer.rows(restored=True)
    beside(restored=False)
    layer.assert_right(rows.half())
    rows = layer.begin().rows(restored=False)
    beside(restored=True)
    layer.assert_refused(rows.half())


def test_a_cut_of_the_sorted_rows_or_another_thread_is_refused_too():
    layer = Layer().begin()
    rows = layer.rows(restored=False)
    layer.assert_refused(rows[:, : HIDDEN // 2])
    with ThreadPoolExecutor(1) as pool:
        pool.submit(layer.assert_refused, rows).result()


def test_a_right_chain_in_between_excuses_nothing():
    layer = Layer().begin()
    rows = layer.rows(restored=False)
    other = Layer(1).begin()
    other.assert_right(other.rows(restored=True))
    layer.assert_refused(rows.half())


def test_a_micro_batch_of_another_size_hides_nothing():
    layer = Layer().begin()
    ixbridge.moe_gen_idx(layer.ids[1:], EXPERTS)
    layer.assert_refused(layer.rows(restored=False).half())
