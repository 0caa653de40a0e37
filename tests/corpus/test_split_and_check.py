from collections import Counter

import pytest

import parsuite
from tests.support import TREEBANK, conllu


def documents(corpus):
    ids = [comment for sentence in corpus for comment in sentence.comments if "sent_id" in comment]
    return Counter(id.split()[-1].rpartition("-")[0] for id in ids)


def test_a_split_keeps_documents_whole_and_shares_out_domains():
    parts = [documents(part) for part in parsuite.split("sample:train", shares=(4, 1, 1), seed=3)]
    assert sum(parts, Counter()) == documents(parsuite.read("sample:train"))
    assert all(set(part.values()) == {10} for part in parts)
    assert all(len({name.partition("-")[0] for name in part}) == 6 for part in parts)
    assert abs(len(parts[0]) - 24) <= 1


def test_each_document_is_tested_on_in_one_fold():
    pairs = [(documents(train), documents(test)) for train, test in parsuite.folds("sample:train", 5)]
    assert sum((test for _, test in pairs), Counter()) == documents(parsuite.read("sample:train"))
    assert all(not train & test and (train + test).total() == 360 for train, test in pairs)


def test_the_split_command_replaces_nothing_unasked(cli):
    assert cli("split", "sample:train").code == 0
    assert sum(len(parsuite.read(f"split/{part}.conllu")) for part in ("train", "dev", "test")) == 360
    assert "--force" in cli("split", "sample:train").err
    assert cli("split", "sample:train", "--folds", 3, "-o", "folds").code == 0
    assert len(parsuite.read("folds/fold-3")) == 360


def test_check_counts_and_lists(cli, write):
    crossing = conllu("a/X/3/dep b/X/4/dep c/X/0/root d/X/3/dep")
    summary = cli("check", write(TREEBANK + crossing), "--format", "json").json["files"][0]
    assert (summary["sentences"], summary["words"], summary["non_projective"]) == (3, 12, 1)
    assert summary["annotated"]["xpos"] == 8
    run = cli("check", write(TREEBANK + conllu("a/X/7/dep")))
    assert run.code == 1
    assert "file.conllu:19: HEAD is 7" in run.err


@pytest.mark.parametrize(("first", "second"), [([], ["--shares", "90,0,10"]), (["--folds", 5], ["--folds", 3])])
def test_no_part_of_an_earlier_split_stays_beside_the_new_ones(cli, first, second):
    assert cli("split", "sample:train", *first).code == cli("split", "sample:train", *first, "--force").code == 0
    assert "is of an earlier split" in cli("split", "sample:train", *second, "--force").err


def test_a_test_file_of_the_users_own_may_stand_beside_the_parts(cli, gold, write):
    write(gold.to_conllu(), "data/test.conllu")
    assert cli("split", "sample:train", "--shares", "90,10,0", "-o", "data").code == 0


def test_a_file_without_documents_is_shared_out_beside_one_with_them(write):
    unmarked = write("".join(f"1\tlone{number}\t_\tX\t_\t_\t0\troot\t_\t_\n\n" for number in range(900)))
    parts = parsuite.split([unmarked, "sample:dev"], shares=(1, 1, 1))
    assert all(sum(form.startswith("lone") for form in part.column("form")) > 150 for part in parts)
