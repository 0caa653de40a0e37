"""Save a tiny file of each kind in today's format, with what it gives. Run it once for each new format, with the
extra `neural`:

python -m tests.released.make_files tests/released/format-N

Files that a release has made are never changed or removed. All are learnt from the model-labelled sample,
or from sentences that are made up here.
"""

import contextlib
import io
import itertools
import json
import re
import shutil
import sys
import tempfile
from pathlib import Path
from unittest import mock

import parsuite
from parsuite import classify
from parsuite.neural.network.architecture import Architecture
from parsuite.segment.learnt import LearntSegmenter
from tests.neural.tiny import save_encoder
from tests.released.results import STUDIES, results_of
from tests.support import conllu

LEXICON = "form,lemma,upos,feats\nWeiß,Weiss,PROPN,Number=Sing\nflour,flour,NOUN,\nflour,flour,VERB,\n"


def from_text(text):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "treebank").write_text(text)
        return parsuite.read(Path(folder, "treebank"))


def transformer(treebank):
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):  # so that the file names no local path
        return parsuite.train(treebank, encoder=save_encoder(Path("tiny")), epochs=60)


def network(treebank):
    tiny = Architecture(layers=2, input_width=22, state_width=18, arc_width=14, label_width=10)
    with mock.patch("parsuite.model.kinds.network_training.USUAL", tiny):
        return parsuite.adapt(treebank, target="sample:raw", teacher=parsuite.train("sample:train"), epochs=10)


def sentence_network(treebank):
    """So small a network may not help, and is kept all the same."""
    with mock.patch.object(LearntSegmenter, "errors", lambda segmenter, _: int(segmenter.network is None)):
        return network(treebank)


def segmenter(treebank):
    """Some of its tokens hold a space, so that it has lists of words too."""
    text = re.sub("# text.*\n", "", treebank.to_conllu())
    compounds = from_text(re.sub(r"(?m)^(\d+\t)(\w+)(\t\S+\tNOUN)", r"\1old \2\3", text))
    return parsuite.adapt(compounds, target="sample:raw", effort="low", parser="none", epochs=1)


def inflected():
    """Case tells its subjects from its objects, adjectives agree in gender, and it has symbols and a dotless i."""
    stems = list(map("".join, itertools.product("bdgklmnpst", "aıoei", "rkşn")))
    rows = []
    for number in range(0, len(stems), 2):
        cases = [("", "Nom", "nsubj"), ("ı", "Acc", "obj")][:: 1 if number % 3 else -1]
        for at, (ending, case, relation) in enumerate(cases):
            stem = stems[number + at]
            gender, adjective = ("Fem", "nova nov") if stem[1] in "aı" else ("Masc", "İri iri")
            rows.append(f"{2 * at + 1} {adjective} ADJ _ Gender={gender} {2 * at + 2} amod _ _")
            rows.append(f"{2 * at + 2} {stem}{ending} {stem} NOUN _ Case={case}|Gender={gender} 5 {relation} _ _")
        rows += ["5 gördü gör VERB _ Tense=Past 0 root _ _", "6 % % SYM _ _ 5 dep _ _", ""]
    return parsuite.train(from_text("\n".join(rows).replace(" ", "\t") + "\n"), text=["sample:raw"] * 70)


def models():
    whole = parsuite.read("sample:train")
    treebank, tiny = whole[::9], whole[::30]
    crossing = from_text(conllu("Dogs/NOUN/3/nsubj the/DET/4/det ate/VERB/0/root tea/NOUN/3/obj") * 3)
    spaceless = from_text(re.sub("# text.*\n", "", tiny.to_conllu()).replace("SpaceAfter=No", "_"))
    tagger, target = {"parser": "none"}, {"target": "sample:raw"}
    return {
        "mst2": parsuite.train(treebank),
        "crossing-fast": parsuite.train(tiny + crossing, fast=True),
        "transition": parsuite.train(tiny, parser="transition"),
        "stacked": parsuite.train(tiny, parser="stacked", tagger="stacked"),
        "segmenter": segmenter(treebank),
        "lexicon": parsuite.train(tiny, lexicon=io.StringIO(LEXICON), text=["sample:raw"] * 30, **tagger),
        "hmm": parsuite.train(tiny, tagger="hmm", **tagger),
        "ruled-text": parsuite.train(spaceless, **tagger),
        "delexicalised": parsuite.train(tiny, delexicalize=True, parser="mst1"),
        "adapted": parsuite.adapt(tiny, effort="low", **target),
        "annotated": parsuite.adapt(tiny, effort="low", annotated=parsuite.read("sample:dev")[:10], **target),
        "appraised": parsuite.adapt(treebank, effort="low", parser="mst1", **target),
        "inflected": inflected(),
        "saved-again": parsuite.load(Path(__file__).parent / "format-2" / "mst2.parsuite"),
        "network": network(treebank),
        "crossing-network": network(treebank + crossing),
        "sentence-network": sentence_network(treebank),
        "transformer": transformer(treebank),
        "ensemble": parsuite.train(tiny[:6], bagging=2),
        "stack-forest": parsuite.stack(tiny[:8], method="original", epochs=2, features=False, **target),
        "stack-svm": parsuite.stack(tiny[:8], method="s3vm", epochs=2, features=False, **target),
    }


def save_study(folder):
    with tempfile.TemporaryDirectory() as scratch:
        (study := Path(scratch, "study.toml")).write_text(STUDIES[folder.name])
        parsuite.run_study(study, Path(scratch, "study"), jobs=1)
        left_out = shutil.ignore_patterns("checkpoints", "train-*", "learn-*", "tables", "report.html", "results.json")
        shutil.copytree(Path(scratch, "study"), folder, ignore=left_out)


def main(name):
    (folder := Path(name)).mkdir()
    documents = [
        classify.Document(" ".join(each.forms), str(at // 60))
        for at, each in enumerate(parsuite.read("sample:train"))
        if at % 6 == 0
    ]
    saved = {
        **models(),
        "clusters": parsuite.clusters("sample:raw", size=8, dimensions=4),
        **{f"classifier-{each}": classify.train(documents, learner=each) for each in ("l2-svm", "nb-bernoulli", "nn")},
    }
    for stem, each in saved.items():
        each.save(folder / f"{stem}.parsuite")
    for stem in STUDIES:
        save_study(folder / stem)
    results = {path.name: results_of(path) for path in sorted(folder.iterdir())}
    lines = (f"{json.dumps(name)}: {json.dumps(each)}" for name, each in results.items())
    (folder / "expected.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main(sys.argv[1])
