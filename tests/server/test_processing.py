import pytest

from parsuite.server.processing import can_share_a_batch, results_of
from parsuite.server.protocol import Task


def sentence(form):
    return f"1\t{form}" + "\t_" * 8 + "\n\n"


@pytest.mark.parametrize("parses", [False, True])
@pytest.mark.parametrize("output", ["conllu", "horizontal", "vertical", "plaintext"])
def test_requests_that_share_a_batch_each_get_what_they_would_alone(model, parses, output):
    task = Task("model", "conllu", tags=parses, parses=parses, output=output)
    data = [
        sentence("Ann") + "# end of file\n",
        "",
        sentence("Bob") * 2,
        "# a note\n\n" + sentence("Cy"),
        sentence("Di"),
    ]
    assert all(can_share_a_batch(task, text) for text in data)
    alone = [results_of(model._trained, task, [text], 1)[0] for text in data]
    assert results_of(model._trained, task, data, 1) == alone
    assert ("# end of file" in alone[0]) == (output == "conllu")


@pytest.mark.parametrize("input", ["text", "lines"])
def test_the_text_comes_back_as_it_was_sent(model, input):
    task, text = Task("model", input, tags=False, parses=False, output="plaintext"), "Tea &amp; ﬁsh<br>now."
    assert results_of(model._trained, task, [text], 1)[0].strip() == text
