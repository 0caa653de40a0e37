"""Make the module that shows type checkers the keywords of `train` and its like, from their options:

python -m tests.keywords_module
"""

from pathlib import Path

from parsuite.adapt.settings import METHODS
from parsuite.api.specification import ClustersSpecification, WeightsSpecification, options_of
from parsuite.classify.settings import ClassifierSettings

PATH = Path(__file__).parent.parent / "parsuite" / "base" / "keywords.py"
START = '''"""The keywords of the functions that take options, for type checkers and editors.

This file is made from the options' own declarations, by `python -m tests.keywords_module`.
"""

from typing import Any, TypedDict
'''


def type_of(option):
    """Where a command takes a file, the library takes objects too."""
    if any(word in option.range.metavar for word in ("FILE", "MODEL", "DIR", "FOLDER")):
        return "Any"
    return option.range.type.__name__ + " | None" * (option.default is None or option.inherited)


def declaration(name, keywords, base="TypedDict"):
    lines = [f"    {keyword}: {kind}" for keyword, kind in keywords.items()]
    return "\n".join([f"\n\nclass {name}({base}, total=False):", *lines, ""])


def module():
    def keywords(options, without=()):
        return {name: type_of(option) for name, option in options.items() if name not in without}

    commands = {name: keywords(options_of(name), () if name in ("train", "stack") else ["target"]) for name in METHODS}
    shared = {
        name: kind
        for name, kind in commands["train"].items()
        if all(own.get(name) == kind for own in commands.values())
    }
    classes = [declaration("_TrainingKeywords", shared)]
    for command, own in commands.items():
        further = {name: kind for name, kind in own.items() if name not in shared}
        classes.append(declaration(command.title().replace("-", "") + "Keywords", further, "_TrainingKeywords"))
    others = {"Weights": WeightsSpecification, "Clusters": ClustersSpecification, "Classifier": ClassifierSettings}
    classes += [declaration(f"{name}Keywords", keywords(settings.options())) for name, settings in others.items()]
    return START + "".join(classes)


if __name__ == "__main__":
    PATH.write_text(module(), "utf-8")
