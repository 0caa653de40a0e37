import pickle
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import parsuite
from parsuite.model.archive import kind_of, open_archive, write_archive


def alter(original, copy, path, value):
    """The copy has a right checksum. A function as the `value` changes what is there."""
    with open_archive(original, kind := kind_of(original)) as content:
        holder = content
        for key in path[:-1]:
            holder = holder[key]
        holder[path[-1]] = value(holder[path[-1]]) if callable(value) else value
    write_archive(copy, content, kind)


def test_a_saved_model_predicts_the_same_in_a_new_process(model_file, parsed):
    command = [sys.executable, "-m", "parsuite", "parse", model_file, "sample:test"]
    assert subprocess.run(command, capture_output=True, check=True).stdout.decode() == parsed.to_conllu()


def test_loading_and_saving_gives_the_same_bytes(model_file, tmp_path):
    parsuite.load(model_file).save(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == model_file.read_bytes()


def test_a_newer_format_is_named(model, tmp_path, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr("parsuite.model.archive.FORMAT_VERSION", 99)
        model.save(tmp_path / "newer")
    with pytest.raises(parsuite.ModelError, match=r"format 99.*Upgrade parsuite"):
        parsuite.load(tmp_path / "newer")


def test_words_and_tags_may_be_spelt_like_the_formats_own_keys(write, tmp_path):
    treebank = parsuite.read(write("1\t$array\t$array\t$array\t_\t_\t0\t$array\n\n"))
    parsuite.train(treebank).save(tmp_path / "model")
    assert parsuite.load(tmp_path / "model").parse(treebank).to_conllu() == treebank.to_conllu()


def test_damaged_and_foreign_files(model_file, write, tmp_path):
    data = model_file.read_bytes()
    for content in (data[: len(data) // 2], data[:5000] + b"!!!!" + data[5004:]):
        with pytest.raises(parsuite.ModelError, match="cut short or altered"):
            parsuite.load(write(content))
    for content in (b"", pickle.dumps({})):
        with pytest.raises(parsuite.ModelError, match="not a parsuite model"):
            parsuite.load(write(content))
    with zipfile.ZipFile(model_file) as old, zipfile.ZipFile(tmp_path / "edited", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b'"NOUN"', b'"NAME"'))
    with pytest.raises(parsuite.ModelError, match="checksum"):
        parsuite.load(tmp_path / "edited")


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (["hash_version"], 99, "Upgrade parsuite"),
        (["parser", "search", "table", "weights"], np.zeros(100, np.int8), "wrong type or size"),
        (["parser", "pruner", "table", "unit"], float("nan"), "impossible unit"),
        (["parser", "pruner", "sieve"], np.ones(9, np.int8), "arc filter"),
        (["parser", "pruner", "templates"], ["head+9.form"], "unknown feature atom"),
        (["parser", "labeller", "templates"], ["dep.colour"], "colour"),
        (["tagger", "layers", 0, "labels"], [], "empty"),
        (["tagger", "lexicon", "usual"], np.zeros(1, np.uint32), "differ in length"),
    ],
)
def test_content_is_checked_before_a_kernel_sees_it(model_file, tmp_path, path, value, message):
    alter(model_file, tmp_path / "odd", path, value)
    with pytest.raises(parsuite.ModelError, match=message):
        parsuite.load(tmp_path / "odd")


def test_a_template_may_look_around_the_mark_that_stands_for_no_word(model_file, tmp_path):
    with open_archive(model_file) as content:
        content["parser"]["search"]["templates"]["siblings"].append("outer-3.upos")
    write_archive(tmp_path / "odd", content)
    assert len(parsuite.load(tmp_path / "odd").parse([["a", "b"]])[0]) == 2


@pytest.mark.parametrize(
    ("name", "path", "value"),
    [
        ("classifier-nn", ["settings"], 2),
        ("mst2", ["lemmatiser", "lemmas", "DET", 0], 1),
        ("mst2", ["lemmatiser", "edits", 0, 0, 3], "\ud800"),
        ("hmm", ["tagger", "layers", 0, "hmm", "totals"], lambda totals: 0 * totals),
        ("hmm", ["confidence", "upos sentence", "heights"], [[0.0]] * 4),
        ("hmm", ["confidence", "upos sentence"], lambda old: old | {"knots": [[0.0]], "heights": [[0.0]]}),
        ("adapted", ["data", "steps", 0], {}),
        ("adapted", ["profile", "annotated"], lambda sentences: sentences[:0]),
        ("ensemble", ["settings", "members", 1], 999.0),
        ("stack-forest", ["data", "rounds", 5, "round"], ["x"]),
    ],
)
@pytest.mark.filterwarnings("error")
def test_what_would_fail_only_in_later_use_fails_on_loading(tmp_path, name, path, value):
    original = Path(__file__).parents[1] / "released" / "format-1" / f"{name}.parsuite"
    alter(original, tmp_path / "odd", path, value)
    with pytest.raises(parsuite.ModelError, match="cut short or altered"):
        (parsuite.classify.load if name.startswith("classifier") else parsuite.load)(tmp_path / "odd")


def test_a_wrong_choice_of_kernels_is_no_damage_to_a_file(monkeypatch):
    monkeypatch.setenv("PARSUITE_KERNELS", "avx")
    with pytest.raises(parsuite.UsageError, match=r"^PARSUITE_KERNELS"):
        parsuite.load(Path(__file__).parents[1] / "released/format-2/network.parsuite")


def test_a_model_is_whole_in_a_file_that_is_open_for_appending(model, model_file, tmp_path):
    with (tmp_path / "appended").open("ab") as file:
        model.save(file)
    assert (tmp_path / "appended").read_bytes() == model_file.read_bytes()
