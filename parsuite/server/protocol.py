"""The parameters of UDPipe's method `process`."""

from collections.abc import Mapping
from typing import NamedTuple

from parsuite.base.checks import require_choice
from parsuite.base.messages import excerpt
from parsuite.errors import UsageError

RAW_INPUTS = ("text", "lines")  # with the tokenizer, which may be told that the text is presegmented

_INPUTS = ("conllu", "horizontal", "vertical")
_OUTPUTS = ("conllu", "horizontal", "vertical", "plaintext")
_TOKENIZER_OPTIONS = ("presegmented", "ranges", "normalized_spaces")


class Task(NamedTuple):
    """What is to be done with a request's data. Requests with the same task can be parsed together."""

    model: str
    input: str
    tags: bool
    parses: bool
    output: str
    ranges: bool = False
    normalises_spaces: bool = False
    marks_paragraphs: bool = False

    @classmethod
    def of(cls, parameters: Mapping[str, str], languages: Mapping[str, str | None]) -> "Task":
        """`languages` has each served model's code, by its name."""
        tokenizes, tags, parses = (parameters.get(step, "none") != "none" for step in ("tokenizer", "tagger", "parser"))
        options = _options(parameters["tokenizer"]) if tokenizes else set()
        for option in options:
            require_choice("An option of the tokenizer", option, _TOKENIZER_OPTIONS)
        if tokenizes:
            given = "lines" if "presegmented" in options else "text"
        else:
            given = require_choice("input", (parameters.get("input") or "conllu").partition("=")[0], _INPUTS)
        output, _, output_options = (parameters.get("output") or "conllu").partition("=")
        normalises = "normalized_spaces" in options | _options(output_options)
        model = model_named(parameters.get("model", ""), languages)
        require_choice("output", output, _OUTPUTS)
        marks_paragraphs = "paragraphs" in _options(output_options)
        return cls(model, given, tags, parses, output, "ranges" in options, normalises, marks_paragraphs)


def _options(text: str) -> set[str]:
    return {option.partition("=")[0].strip() for option in text.split(";")} - {""}


def model_named(wanted: str, languages: Mapping[str, str | None]) -> str:
    """Take a model's name, the start of one up to a hyphen, or its language's code. The first model is the default."""
    fitting = (
        name for name, code in languages.items() if not wanted or name.startswith(f"{wanted}-") or code == wanted
    )
    if (name := wanted if wanted in languages else next(fitting, None)) is None:
        raise UsageError(f"The model {excerpt(wanted)} is not served here. Choose from: {', '.join(languages)}.")
    return name
