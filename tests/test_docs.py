"""The pages' `sh` and `python` examples run in order, in one folder. `console` ones need real data or a shell."""

import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
EXAMPLES = {
    page.name: blocks
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if (blocks := re.findall(r"(?ms)^```(sh|python)\n(.*?)^```", page.read_text("utf-8")))
}


@pytest.mark.parametrize("page", EXAMPLES)
def test_the_examples_run(cli, page):
    names = {}
    for language, block in EXAMPLES[page]:
        if language == "python":
            exec(block, names)
            continue
        for program, *arguments in map(shlex.split, block.splitlines()):
            if program == "printf":
                Path(arguments[-1]).write_text(arguments[0].replace("\\n", "\n"), "utf-8")
            else:
                run = cli(*arguments)
                assert (program, run.code) == ("parsuite", 0), run.err
