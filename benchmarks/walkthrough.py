"""Run the tutorial's commands on real data, which make the report that it shows, and time each.

python benchmarks/walkthrough.py FOLDER
"""

import os
import re
import shlex
import sys
from pathlib import Path

from timing import command

TUTORIAL = Path(__file__).parent.parent / "docs" / "tutorial.md"


def main(folder: str) -> None:
    lines = re.findall(r"(?m)^parsuite .*(?:ewt|gum):.*", TUTORIAL.read_text("utf-8"))
    Path(folder).mkdir(exist_ok=True)
    os.chdir(folder)
    for line in lines:
        print(f"$ {line}", flush=True)
        print(f"[{command(*shlex.split(line), quiet=False)}]\n", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
