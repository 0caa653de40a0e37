"""The word vectors that a trained model can pass on."""

from parsuite.corpus.column import Column
from parsuite.model.kinds.ensemble import Committee
from parsuite.model.kinds.transformer import Transformer
from parsuite.model.predictor import Predictor
from parsuite.neural.transformer.word_vectors import word_vectors
from parsuite.words.embeddings import Embeddings


def pretrained_vectors(predictor: Predictor, forms: Column) -> Embeddings | None:
    """Return vectors for these and other words, if the model is a transformer or has one among its members."""
    if isinstance(predictor, Committee):
        return next(filter(None, (pretrained_vectors(member, forms) for member in predictor.members)), None)
    return word_vectors(predictor.network, forms) if isinstance(predictor, Transformer) else None
