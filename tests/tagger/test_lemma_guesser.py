import random

import numpy as np
import pytest

import parsuite
from parsuite.corpus.column import Column
from parsuite.tagger import lemma_guesser
from parsuite.tagger.lemma_candidates import ATTRIBUTES, candidates_of
from parsuite.tagger.lemma_examples import lemma_examples
from parsuite.tagger.lemma_guesser import Word, word_counts
from parsuite.tagger.lemmas import train_lemmatiser
from tests.support import real_corpus
from tests.tagger.test_morphology import columns


def lemma_of(lemmatiser, word):
    return lemmatiser.lemmatise(*columns(word + "/_")[:2])[0]


@pytest.mark.parametrize("rich", [False, True])
def test_the_kernel_lists_what_the_edits_give(monkeypatch, rich):
    monkeypatch.setattr(lemma_guesser, "_RICH_SHARE", -1 if rich else 1)
    seen = "gemacht/V/P/machen gekauft/V/P/kaufen walked/V/D/walk tried/V/D/try cried/V/D/cry sagen/V/I/sagen ox/N/S/ox"
    forms, tags, lemmas = columns(seen)
    guesser = train_lemmatiser(forms, tags, lemmas).guesser
    edits = {lemma_guesser._Edit.between(*pair) for pair in zip(forms.tolist(), lemmas.tolist(), strict=True)}
    joints = {(letter, added) for tag, letter, added in guesser.joints if tag in ("V", "")}
    for form in ("gesagt", "spied", "gewalkt", "oxed", "x", "ge"):
        expected = {form}
        for prefix in ("", "ge") if form.startswith("ge") else ("",):
            rest = form[len(prefix) :]
            for end in {len(rest), *range(2, len(rest))}:
                for added in (added for letter, added in joints if letter == rest[end : end + 1]):
                    is_likely = rich and (not added or rest[:end] + added in lemmas.values)
                    expected |= (
                        {rest[:end] + added} if is_likely or (prefix, "", rest[end:], added, False) in edits else set()
                    )
        words = lemma_guesser._packed([Word(form, "V D", "V", False)], np.zeros((1, 3), np.uint32))[1]
        recipes, rows = candidates_of(guesser._tables, words)
        found = [guesser._edited(form, *recipe[1:]) for recipe in recipes.tolist()]
        assert (found[0], sorted(found)) == (form, sorted(expected))
        known = [{"ox": 1}.get(lemma, 2) if lemma in lemmas.values else 0 for lemma in found]
        assert rows[:, ATTRIBUTES.index("known")].tolist() == known


def test_raw_text_shows_which_lemma_is_a_word():
    chance = random.Random(0)
    lemmas = ["".join(chance.choices("bdfgklmnprst", k=5)) + chance.choice(["", "e"]) for _ in range(400)]
    words = [f"{lemma.removesuffix('e')}ed/V/D/{lemma}" for lemma in lemmas]
    forms, tags, expected = columns(" ".join(words[300:]))
    without, with_text = (
        train_lemmatiser(*columns(" ".join(words[:300])), counts).lemmatise(forms, tags).equals(expected).mean()
        for counts in (None, word_counts(Column.of(lemmas * 3)))
    )
    assert with_text > 0.95 > 0.7 > without


@pytest.mark.parametrize(("word", "lemma"), [("Işıklar/N/P", "ışık"), ("İşçiler/N/P", "işçi")])
def test_letter_case_follows_the_treebank(word, lemma):
    seen = "kızlar/N/P/kız atlar/N/P/at evler/N/P/ev İpler/N/P/ip Diller/N/P/dil"
    assert lemma_of(train_lemmatiser(*columns(seen)), word) == lemma


def test_turkish_names_do_not_make_a_treebank_turkish():
    verbs = "invite incite imitate initiate indicate dive bite unite ride hide".split()  # noqa: SIM905
    seen = " ".join(f"{verb}s/V/S/{verb}" for verb in verbs) + " Bites/V/S/bite İzmir/N/S/İzmir Aydın/N/S/Aydın"
    assert lemma_of(train_lemmatiser(*columns(seen)), "Invites/V/S") == "invite"


def test_a_lemma_is_in_one_case():
    assert lemma_of(train_lemmatiser(*columns("europeen/A/S/européen UNESCO/A/S/UNESCO")), "EUROPEEN/A/S") == "EUROPÉEN"


def test_a_form_is_worked_out_once_in_bounded_memory(monkeypatch):
    lemmatiser = train_lemmatiser(*columns("cats/N/P/cat dogs/N/P/dog"))
    monkeypatch.setattr("parsuite.tagger.lemmas._MOST_REMEMBERED", 3)
    assert [lemma_of(lemmatiser, f"{stem}s/N/P") for stem in ("hat", "pot", "cup", "pan", "jug")][-1] == "jug"
    assert len(lemmatiser._remembered) <= 4
    monkeypatch.setattr(lemma_guesser, "candidates_of", None)
    assert lemma_of(lemmatiser, "jugs/N/P") == "jug"


@pytest.mark.slow
def test_english_lemmas_are_words():
    treebank = parsuite.read(real_corpus("ewt:train"))._sentences
    lemmatiser = train_lemmatiser(*lemma_examples(treebank, ["upos", "xpos"]))
    forms, tags, expected = columns(
        "growling/VERB/VBG/growl puzzled/VERB/VBN/puzzle misunderstand/VERB/VBP/misunderstand sing/VERB/VB/sing"
    )
    assert lemmatiser.lemmatise(forms, tags).tolist() == expected.tolist()
