"""The other tests of this folder also run on a GPU if there is one. These compare it with the CPU."""

import numpy as np
import pytest
import torch

import parsuite
from parsuite.neural.transformer import inference

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


def test_a_gpu_is_taken_unless_the_cpu_is_named(encoder):
    def allocations(**options):
        before = torch.cuda.memory_stats().get("allocation.all.allocated", 0)
        parsuite.train("sample:dev", encoder=encoder, epochs=1, **options).parse_text("It works.")
        return torch.cuda.memory_stats().get("allocation.all.allocated", 0) - before

    assert allocations(device="cpu") == 0 < allocations()


def test_a_gpu_gives_what_the_cpu_does_in_float32(transformer_file, gold, monkeypatch):
    monkeypatch.setattr(inference, "has_eight_bit_products", lambda device: False)
    text = " ".join(gold.column("form"))
    on_gpu, on_cpu = (
        parsuite.load(transformer_file, device=device).parse_text(text, confidence=True) for device in ("cuda", "cpu")
    )
    for column in ("form", "upos", "feats", "head", "deprel"):
        assert on_gpu.column(column) == on_cpu.column(column)
    ours, theirs = ([word.confidence["arc"] for each in parsed for word in each] for parsed in (on_gpu, on_cpu))
    np.testing.assert_allclose(ours, theirs, atol=0.011)


def test_a_full_gpu_is_explained(transformer_file, gold):
    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction(0.0)
    try:
        with pytest.raises(parsuite.InputError, match=r"out of memory.*another --device"):
            parsuite.load(transformer_file, device="cuda").parse([gold.column("form") * 3])
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
