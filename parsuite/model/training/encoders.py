"""Which pretrained encoder suits a text."""

import numpy as np

from parsuite.corpus.sentences import Sentences
from parsuite.model.kind_settings import TransformerSettings
from parsuite.model.kinds.transformer import Transformer
from parsuite.model.settings import ModelSettings
from parsuite.model.trained import TrainedModel
from parsuite.words.normal import normal_forms

ENGLISH_ENCODER, MULTILINGUAL_ENCODER = "FacebookAI/roberta-base", "FacebookAI/xlm-roberta-base"

_ENGLISH_WORDS = ("the", "and", "to", "of", "you", "that", "with", "from", "for")
_ENGLISH_SHARE = 0.06  # English text has about twice this share of those words
_SAMPLE_WORDS = 5_000
_MOST_UNKNOWN = 0.05  # of the subwords
_MOST_SUBWORDS = 0.45  # for each letter. XLM-R has 0.2 to 0.35 in its own languages with an alphabet
_SHORTEST_JUDGED = 5  # letters. Shorter words, and so those of Chinese, rightly have more subwords


def suitable_encoder(treebank: Sentences) -> str:
    is_english = np.mean(normal_forms(treebank["form"]).codes_in(_ENGLISH_WORDS) >= 0) > _ENGLISH_SHARE
    return ENGLISH_ENCODER if is_english else MULTILINGUAL_ENCODER


def encoders_ignorance(teacher: TrainedModel | ModelSettings, text: Sentences) -> str | None:
    """Say what the teacher's encoder hardly knows of this text, if anything."""
    if isinstance(teacher, TrainedModel) and isinstance(teacher.predictor, Transformer):
        subwords = teacher.predictor.network.subwords
    elif isinstance(teacher, ModelSettings) and isinstance(teacher.of_kind, TransformerSettings):
        from parsuite.neural.transformer.pretrained import load_subwords

        subwords = load_subwords(str(teacher.of_kind.encoder))
    else:
        return None
    forms = text["form"].take(slice(None, None, 1 + text.word_count // _SAMPLE_WORDS))
    forms = forms.take(forms.compute(lambda form: form[0].isalpha(), np.bool_))
    if not len(forms):
        return None
    ids, offsets = subwords.split(forms)
    if (unknown := np.mean(ids == subwords.unknown)) > _MOST_UNKNOWN:
        return f"the target's script: {100 * unknown:.0f} % of its subwords are unknown"
    lengths = forms.compute(len, np.int64)
    is_long = (lengths >= _SHORTEST_JUDGED) & forms.compute(str.islower, np.bool_)
    is_long = is_long if is_long.any() else lengths >= _SHORTEST_JUDGED  # a script without capitals
    if is_long.mean() > 0.1 and (rate := np.diff(offsets)[is_long].sum() / lengths[is_long].sum()) > _MOST_SUBWORDS:
        return f"the target's words: it cuts them into pieces of {1 / rate:.1f} letters"
    return None
