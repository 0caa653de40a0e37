"""MkDocs hooks that add the pages which lie outside this folder, and the library's reference."""

import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

import parsuite

ROOT = Path(__file__).parent.parent
OUTSIDE = {"README.md": "index.md", "CHANGELOG.md": "changelog.md", "CONTRIBUTING.md": "contributing.md"}
MODULES = (parsuite, parsuite.classify, parsuite.stats)
INTRODUCTION = """# The library

[Reference](reference.md) gives the call for each command. Where a call takes `**options`, those are
[the command's](options.md)."""


def on_files(files: Files, config: MkDocsConfig) -> Files:
    pages = {page: (ROOT / name).read_text("utf-8") for name, page in OUTSIDE.items()}
    for page, content in (pages | {"api.md": library_page()}).items():
        files.append(File.generated(config, page, content=content))
    return files


def on_page_markdown(markdown: str, **_: object) -> str:
    """The pages link to each other as they lie in the repository. On the site, all are in one folder."""
    return re.sub(r"\]\((?:docs/|\.\./)?([\w-]+\.\w+)", lambda link: "](" + OUTSIDE.get(link[1], link[1]), markdown)


def library_page() -> str:
    parts = [INTRODUCTION]
    for module in MODULES:
        parts.append(f"## {module.__name__}")
        for name in sorted(module.__all__, key=lambda name: (name[0].isupper(), name)):
            # Each is found where it is defined, as `adapt` and `forecast` are also the names of packages.
            if (defined := getattr(module, name)) not in MODULES:
                options = f"options: {{heading: {module.__name__}.{name}, toc_label: {name}}}"
                parts.append(f"::: {defined.__module__}.{defined.__name__}\n    {options}")
    return "\n\n".join(parts)
