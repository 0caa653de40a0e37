from dataclasses import dataclass

import numpy as np
import pytest

import parsuite
from parsuite.corpus.text.multiword import Expansion
from parsuite.corpus.text.rules import Cut, Grouping
from parsuite.learn.features import hash_features
from parsuite.learn.grid import Grid
from parsuite.learn.hyperparameters import Hyperparameters
from parsuite.learn.logistic import Decisions, LogisticModel
from parsuite.learn.templates import PartKind
from parsuite.model.registry import KINDS
from parsuite.segment.registry import SEGMENTERS, SegmenterKind


def treebank(*sentences):
    """`+` glues a token to the next, `=` and `,` give a token's words, and `~` is a space within it."""
    text = ""
    for sentence in sentences:
        number = 1
        for token in sentence.replace("+", "+ ").split():
            misc, (form, _, words) = (
                "SpaceAfter=No" if token[-1] == "+" else "_",
                token.rstrip("+").replace("~", " ").partition("="),
            )
            if words:
                text += f"{number}-{number + words.count(',')}\t{form}" + "\t_" * 7 + f"\t{misc}\n"
            for word in words.split(",") if words else [form]:
                text += f"{number}\t{word}\t_\t{word[0].upper()}" + "\t_" * 5 + f"\t{'_' if words else misc}\n"
                number += 1
        text += "\n"
    return text


@pytest.mark.parametrize(
    ("sentences", "text", "expected"),
    [
        (["a well+-+known cat+."], "a low-key cat.", ["a low - key cat ."]),
        (["a well-known cat+."], "a low-key cat.", ["a low-key cat ."]),
        (["we do+n't+.", "we ca+n't+.", "we did+n't+."], "we wouldn't.", ["we would n't ."]),
        (
            ["ele nos viu+.", "fica nos=em,os campos+."],
            "fica nos campos. ele nos viu.",
            ["fica em os campos .", "ele nos viu ."],
        ),
        (["học~sinh đi+.", "tôi đi học+."], "học sinh đi. tôi đi học.", ["học~sinh đi .", "tôi đi học ."]),
        (["我们+喜欢+猫+。+", "猫+喜欢+我们+。+"], "我们喜欢我们。猫喜欢猫。", ["我们 喜欢 我们 。", "猫 喜欢 猫 。"]),
        (["one two+;", "three four+;"], "one four; three two;", ["one four ;", "three two ;"]),
    ],
)
def test_a_treebanks_habits_are_learnt(write, tmp_path, sentences, text, expected):
    parsuite.train(write(treebank(*sentences) * 40), parser="none", epochs=1).save(tmp_path / "model")
    found = parsuite.load(tmp_path / "model").segment(text)
    assert [" ".join(form.replace(" ", "~") for form in sentence.forms) for sentence in found] == expected


def test_multiword_tokens_get_their_range(model):
    lines = model.parse_text("We didn't, sorry.").to_conllu().split("\n")
    assert lines[:4] == ["# newdoc", "# newpar", "# sent_id = 1", "# text = We didn't, sorry."]
    assert lines[5] == "2-3\tdidn't" + "\t_" * 7 + "\tSpaceAfter=No"
    assert [line.split("\t")[1] for line in lines[6:8]] == ["did", "n't"]


def test_the_logistic_model_sums_its_weights_and_learns_odds():
    random = np.random.default_rng(0)
    kinds = random.integers(1, 3, 4_000).astype(np.uint32)
    truth, grid = (
        random.random(len(kinds)) < np.where(kinds == 1, 0.2, 0.9),
        Grid(np.array([0, len(kinds)]), {"kind": kinds}),
    )
    decisions = Decisions(grid, grid.places[None], np.full(len(kinds), 1, np.float32))
    model = LogisticModel.untrained(PartKind("item", ("item",)), ("item.kind", "bias"), len(kinds))
    model = model.trained(decisions, truth, Hyperparameters(epochs=3, rate=0.3), name="Test")
    scores, features = (
        model.scores(decisions),
        hash_features(model.compiled, grid.stack(["kind"]), decisions.parts),
    )
    assert scores == pytest.approx(1 + model.table.floats()[features].sum(axis=0), abs=1e-5)
    assert 1 / (1 + np.exp(-scores)) == pytest.approx(np.where(kinds == 1, 0.2, 0.9), abs=0.03)


@dataclass(frozen=True)
class OnePass:
    """A kind that the package knows nothing of. It finds tokens, sentences and multiword tokens together."""

    last_word: str
    kind = "one pass"

    def cut(self, atoms):
        words = np.array(atoms.strings(atoms.starts, atoms.ends))
        endings = np.where(words == self.last_word, np.float32(1), np.float32(-1))
        expanded = np.where(words == "zum", 0, -1).astype(np.int32)
        expansions = [Expansion(("zu", "dem"))]
        return Cut(
            atoms,
            atoms.spaced,
            lambda tokens: Grouping(endings[tokens.last_atoms], expansions, expanded[tokens.last_atoms]),
        )


def train_one_pass(treebank, text, params, start):
    return OnePass("over")


def test_a_kind_of_model_trains_the_segmenter_that_it_names(monkeypatch, tmp_path):
    row = SegmenterKind(vars, lambda state: OnePass(state["last_word"]), f"{__name__}:train_one_pass")
    with monkeypatch.context() as patch:
        patch.setitem(SEGMENTERS, OnePass.kind, row)
        patch.setitem(KINDS, "perceptron", KINDS["perceptron"]._replace(segmenter=OnePass.kind))
        parsuite.train("sample:dev", parser="none", epochs=1).save(tmp_path / "model")
        found = parsuite.load(tmp_path / "model").segment("go zum hill over come back")
    assert [sentence.forms for sentence in found] == [["go", "zu", "dem", "hill", "over"], ["come", "back"]]
    with pytest.raises(parsuite.ModelError, match="Upgrade parsuite"):
        parsuite.load(tmp_path / "model")
