"""A bounded sample of a text of any size."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from parsuite.arrays import Doubles
from parsuite.corpus.layout import Layout
from parsuite.corpus.sentences import NO_HEAD, Sentences


def sample_forms(batches: Iterable[Sentences], max_words: int, seed: int) -> Sentences:
    """Return a random sample of whole sentences, in their order, with their word forms and nothing else."""
    random = np.random.default_rng(seed)
    kept: list[Sentences] = []
    lots: list[Doubles] = []
    words = 0
    for batch in batches:
        kept.append(_forms_alone(batch))
        lots.append(random.random(len(batch)))
        words += batch.word_count
        if words > 2 * max_words:
            kept, lots = _lowest_lots(kept, lots, max_words)
            words = kept[0].word_count
    return Sentences.join(_lowest_lots(kept, lots, max_words)[0] if words > max_words else kept)


def _forms_alone(sentences: Sentences) -> Sentences:
    frames = [frame._replace(comments=(), inserts=()) for frame in sentences.frames]
    heads = np.full_like(sentences.heads, NO_HEAD)
    return Sentences({"form": sentences["form"]}, heads, sentences.offsets, frames, Layout())


def _lowest_lots(parts: list[Sentences], lots: list[Doubles], max_words: int) -> tuple[list[Sentences], list[Doubles]]:
    joined, drawn = Sentences.join(parts), np.concatenate(lots)
    order = np.argsort(drawn)
    chosen = np.sort(order[: np.searchsorted(np.cumsum(joined.lengths[order]), max_words) + 1])
    sample = joined.select(chosen)

    return [replace(sample, cells={"form": sample["form"].compact()})], [drawn[chosen]]
