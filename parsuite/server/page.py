"""The page on which to type a sentence and see its tree. It has no script, and names no other resource."""

from collections.abc import Iterable
from html import escape

from parsuite.corpus.reading import Reader
from parsuite.report.tree_svg import as_svg
from parsuite.report.tree_words import trees_of

LONGEST_TEXT = 1_000  # characters
POLICY = "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'"

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>parsuite</title>
<style>
body {{ font: 16px sans-serif; margin: 2em; }}
textarea {{ display: block; font: inherit; width: 100%; max-width: 50em; margin: 0.5em 0; }}
#trees {{ overflow-x: auto; margin-top: 1em; }}
</style>
<h1>parsuite</h1>
<form method="post">
<label for="data">Type a sentence.</label>
<textarea id="data" name="data" rows="3" maxlength="{longest}" dir="auto" autofocus required>
{text}</textarea>
<select name="model" aria-label="Model">{models}</select>
<button>Parse</button>
</form>
<div id="trees">{trees}</div>
</html>
"""


def page(models: Iterable[str], chosen: str, text: str, conllu: str) -> str:
    sentences = Reader().read_conllu_text(conllu, "the parse")
    options = (f"<option{' selected' if name == chosen else ''}>{escape(name)}</option>" for name in models)
    trees = as_svg(list(trees_of(sentences, range(len(sentences))))) if sentences else ""
    return _PAGE.format(longest=LONGEST_TEXT, text=escape(text), models="".join(options), trees=trees)
