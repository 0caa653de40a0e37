"""The pages' examples run in order, in one folder.

`sh` blocks hold commands, `bash` blocks scripts for a cluster, and a `toml` block is `study.toml`. `console` blocks
need the user's files, a download or PyTorch, so only their commands and options are checked here. The tutorial's are
run by benchmarks/walkthrough.py, and tests/neural and tests/corpus/named/test_languages.py run the like of the others.
"""

import re
import shlex
from pathlib import Path

import pytest

import parsuite
from parsuite import classify
from tests.options_page import page as options_page
from tests.released.surface import commands
from tests.support import real_corpus

ROOT = Path(__file__).parent.parent
PAGES = {page.name: page for page in [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]}
RUN_ELSEWHERE = {
    "README.md": {"console"},
    "tutorial.md": {"console", "text"},
    "CONTRIBUTING.md": {"console"},
    "architecture.md": {"text"},
    "studies.md": {"console", "bash"},
    "adapting.md": {"console"},
    "classifying.md": {"console"},
    "comparing.md": {"console"},
    "languages.md": {"console"},
    "network.md": {"console"},
    "parsing.md": {"console"},
    "serving.md": {"console", "r"},
    "transformer.md": {"console"},
}
EXAMPLES = {
    name: blocks
    for name, page in PAGES.items()
    if (blocks := re.findall(r"(?ms)^```(sh|python|toml)\n(.*?)^```", page.read_text("utf-8")))
}


def run_example(cli, language, block, names):
    if language == "python":
        exec(block, names)
    elif language == "toml":
        Path("study.toml").write_text(block, "utf-8")
    else:
        for program, *arguments in map(shlex.split, block.splitlines()):
            if program == "printf":
                Path(arguments[-1]).write_text(arguments[0].replace("\\n", "\n"), "utf-8")
            else:
                run = cli(*arguments)
                assert (program, run.code) == ("parsuite", 0), run.err


@pytest.mark.slow
@pytest.mark.parametrize("page", EXAMPLES)
def test_the_examples_run(cli, page):
    names = {}
    for language, block in EXAMPLES[page]:
        if "classify problems" not in block:
            run_example(cli, language, block, names)
        for drafts in Path().glob("round-*.conllu"):  # the reader checks them before the next example
            drafts.write_text("# checked = yes\n" + drafts.read_text("utf-8"), "utf-8")


@pytest.mark.slow
def test_the_example_on_newsgroups_runs(cli):
    real_corpus("20news")
    (example,) = (each for each in EXAMPLES["classifying.md"] if "classify problems" in each[1])
    run_example(cli, *example, {})


def test_no_page_has_an_example_that_nothing_runs():
    for name, page in PAGES.items():
        kinds = set(re.findall(r"(?ms)^```(\w*)\n.*?^```", page.read_text("utf-8")))
        assert kinds <= {"sh", "python", "toml", *RUN_ELSEWHERE.get(name, ())}, name


def test_the_examples_that_are_not_run_have_commands_and_options_that_exist():
    known = dict(commands())
    for page in PAGES.values():
        blocks = "".join(re.findall(r"(?ms)^```console\n(.*?)^```", page.read_text("utf-8")))
        for words in map(shlex.split, re.findall("(?m)^parsuite .*", blocks)):
            command = known.get(" ".join(words[:3])) or known[" ".join(words[:2])]
            flags = {flag for each in command.params for flag in each.opts}
            assert {word for word in words if word.startswith("-")} <= flags, words


def test_links_lead_to_files_and_headings():
    for page in PAGES.values():
        for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            text = (page.parent / (file or page.name)).read_text("utf-8")
            anchors = [
                re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in re.findall("(?m)^#+ (.*)", text)
            ]
            assert not heading or heading in anchors, (page.name, file, heading)


def test_the_reference_names_every_command_and_public_name():
    named = set(re.findall("`([^`\n]+)`", PAGES["reference.md"].read_text("utf-8")))
    listed = {name.removeprefix("parsuite ") for name, command in commands() if not hasattr(command, "commands")}
    assert {*parsuite.__all__, *listed} <= named
    assert [name for name in classify.__all__ if not {name, f"classify.{name}"} & named] == []


def test_the_page_of_options_is_that_of_todays_help():
    assert PAGES["options.md"].read_text("utf-8") == options_page() + "\n", "see tests/options_page.py"
