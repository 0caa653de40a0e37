"""Learning from a treebank what the rules of typography need."""

from collections import Counter

import numpy as np

from parsuite.corpus.column import Column
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.text.cues.typography import Typography
from parsuite.corpus.text.word_keys import WordSet

_ALIKE_STOPS = (".。।۔։።", "?？؟", "!！")
_RARE_SHARE = 0.1  # of the uses of the commonest stop of its kind
_FEWEST_CLITICS, _LONGEST_CLITIC = 3, 5
_FEWEST_CLAUSES, _LEAST_CLAUSE_SHARE = 2, 0.1  # of a verb's uses


def typography_of(treebank: Sentences) -> Typography:
    forms = treebank["form"].compact()
    last = Counter(forms.take(treebank.offsets[1:] - 1).tolist())
    rare = [
        stop for alike in _ALIKE_STOPS for stop in alike if last[stop] < _RARE_SHARE * max(map(last.__getitem__, alike))
    ]

    is_inner = np.ones(treebank.word_count, np.bool_)
    is_inner[treebank.offsets[:-1]] = False
    uses = Counter(forms.take(is_inner).tolist())
    as_noun = Counter(forms.take(is_inner & (treebank["upos"].codes_in(["NOUN"]) == 0)).tolist())
    common = [form for form in uses if form[0].isalpha() and form == form.lower() and uses[form] >= uses[form.title()]]
    nouns = {form for form in common if 2 * as_noun[form] > uses[form]}
    return Typography(
        "".join(rare),
        WordSet.of(nouns),
        WordSet.of(set(common) - nouns),
        _speech_verbs(treebank, forms),
        *_clitics(treebank, forms),
    )


def _speech_verbs(treebank: Sentences, forms: Column) -> WordSet:
    """These are the forms of the verbs that often govern a clause."""
    lemmas = treebank["lemma"].where(treebank.is_annotated("lemma"), forms)
    heads = treebank.head_indices()[treebank["deprel"].codes_in(["ccomp"]) == 0]
    clauses = Counter(lemmas.take(heads[heads >= 0]).tolist())
    is_verb = treebank["upos"].codes_in(["VERB"]) == 0
    uses = Counter(lemmas.take(is_verb).tolist())
    verbs = [lemma for lemma in uses if clauses[lemma] >= max(_FEWEST_CLAUSES, _LEAST_CLAUSE_SHARE * uses[lemma])]
    return WordSet.of(forms.take(is_verb & (lemmas.codes_in(verbs) >= 0)).tolist())


def _clitics(treebank: Sentences, forms: Column) -> tuple[WordSet, WordSet]:
    """If several pronouns are tokens with a hyphen or a link such as `-t-` before them, any short pronoun can be."""
    pronouns = {form.lower() for form in forms.take(treebank["upos"].codes_in(["PRON"]) == 0).distinct()}
    attached = [form.rpartition("-") for form in pronouns if form[0] == "-" and form[-1].isalpha()]
    if len(attached) < _FEWEST_CLITICS:
        return WordSet(), WordSet()
    words = {form for form in pronouns if form.isalpha() and len(form) <= _LONGEST_CLITIC}
    words |= {word for _, _, word in attached}
    clitics = {f"{link}-{word}" for link, _, _ in attached for word in words}
    compounds = (form.lower() for form in forms.values if form[0] != "-" and form.lower().endswith(tuple(clitics)))
    return WordSet.of(clitics), WordSet.of(compounds)
