import pytest

import parsuite
from tests.support import conllu

WORD = "a/X/0/root"


def sizes(source, **options):
    result = parsuite.evaluate(source, source, domains=True, **options)
    return {name: scores.sentences for name, scores in result.domains.items()}, result.settings["domains_from"]


@pytest.mark.parametrize("key", ["domain", "genre", "meta::genre"])
def test_a_comment_holds_for_its_document(write, key):
    path = write(
        conllu("# newdoc", f"# {key} = news", WORD, WORD, "# newdoc", f"# {key} = blog", WORD, "# newdoc", WORD)
    )
    assert sizes(path) == ({"(none)": 1, "blog": 1, "news": 2}, f"the comment `{key}`")


def test_folders_come_before_sentence_ids(write, tmp_path):
    for name in ("news/1", "news/2", "blog/1"):
        write(conllu("# sent_id = x-1", WORD, "# sent_id = y-1", WORD), name + ".conllu")
    assert sizes(tmp_path)[0] == {"blog": 2, "news": 4}


def test_sentence_ids_keys_and_patterns(write):
    path = write("".join(conllu(f"# sent_id = {id}", f"# year = {id[-1]}", WORD) for id in ("a-p1", "a-q1", "b-q2")))
    assert sizes(path)[0] == {"a": 2, "b": 1}
    assert sizes(path, domain_key="year")[0] == {"1": 2, "2": 1}
    assert sizes(path, domain_pattern="-([a-z])")[0] == {"p": 1, "q": 2}
    with pytest.raises(parsuite.InputError, match="'sent_id', 'year'"):
        sizes(path, domain_key="month")


def test_without_domains_it_says_how_to_name_them(write, caplog):
    assert sizes(write(conllu("# sent_id = 1", WORD, "# sent_id = 2", WORD))) == ({}, None)
    assert "Found no domains" in caplog.text
    assert "# domain = NAME" in caplog.text


def two_documents(write, size):
    documents = (f"# newdoc id = {name} \n# domain = {name}\n" + conllu(*[f"{name}/X/0/root"] * size) for name in "ab")
    return parsuite.read(write("".join(documents)))


def test_chosen_sentences_keep_their_documents_and_domains(write):
    corpus = two_documents(write, 100)
    parts = [corpus.select([150, 3, 4, 199]), corpus[1::50], *parsuite.split(corpus), *parsuite.folds(corpus, 3)[1]]
    for part in parts:
        words = part.to_pandas()
        assert list(words.form) == list(words.domain) == list(words.doc_id)


def test_a_table_of_words_keeps_its_domains(write, tmp_path):
    two_documents(write, 2).write(tmp_path / "words.csv")
    assert sizes(tmp_path / "words.csv")[0] == {"a": 2, "b": 2}


def test_a_linked_folder_is_read_unless_it_leads_back(tmp_path):
    for name in ("corpus/news", "elsewhere"):
        (tmp_path / name).mkdir(parents=True)
        (tmp_path / name / "a.conllu").write_text(conllu(WORD))
    (tmp_path / "corpus" / "web").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere" / "up").symlink_to(tmp_path)
    assert sizes(tmp_path / "corpus")[0] == {"news": 1, "web": 1}
