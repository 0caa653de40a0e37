"""A model card in Markdown, with the header that the Hugging Face hub reads."""

import json
from collections.abc import Sequence

from parsuite.base.results import Table, as_markdown, escape_markdown

_LIMITS = (
    "It follows the conventions of its treebanks, and is less accurate on text that is unlike them. "
    "`parsuite forecast` estimates its scores on your own text."
)


def card_of(language: str | None, facts: Table, scores: Sequence[Table], steps: Sequence[str]) -> str:
    header = ["library_name: parsuite", "pipeline_tag: token-classification"]
    header += [f"language: {json.dumps(language.split('; '))}"] if language else []
    blocks = [
        "\n".join(["---", *header, "---"]),
        "# A tagger and parser made with parsuite",
        as_markdown(facts),
        "## Use",
        "```console\nparsuite parse MODEL my-texts/ -o parsed.conllu\n```",
        "`MODEL` is the model's file, or its address.",
        "## Scores",
        *(list(map(as_markdown, scores)) or ["None were recorded. Training with `--dev` or `--folds` records them."]),
        *(["## Training", "\n".join(f"- {escape_markdown(step)}" for step in steps)] if steps else []),
        "## Limits",
        _LIMITS,
        "The licences of its treebanks and of its encoder may restrict its use.",
    ]
    return "\n\n".join(blocks) + "\n"
