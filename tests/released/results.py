"""What a saved file gives, as plain values. Later releases must give the same, so this only ever gains cases."""

from unittest import mock

import parsuite
from parsuite import classify

TEXT = (
    "Dr. Weiß didn't like the soup, so we left at 9:30. “Why?” she asked…\n\n"
    "Dogs the ate tea, and McDonald's waiters were slowly mixing 2 cups of Flour with butter!"
)
UNTIDY_TEXT = (
    'It rose.[4] See example.co.uk, or ask Lee v. Brown. "Why?" Marta asked. a) Add _the_ salt. b) Stir the\nold soup '
    "and the cook's tea . . . now.\n\nwe left the hotel the food was cold please send the report i will call you later"
)
INFLECTED_TEXT = (
    "nova taşı nova IRMAK gördü 😀\n\nİri zen İri balıkı gördü %\n\nİri horı nova kız gördü 10¹² 2024-03-01"
)
STUDIES = {
    "study": """
        sources.sample = { files = "sample:dev", sample = 12 }
        targets.rest.test = { files = "sample:test", sample = 15 }
        methods.plain = {}
        methods.first-order = { parser = "mst1" }
        methods.vote = { vote = ["plain", "first-order"] }
    """,
    "curve-study": """
        sources.sample = { files = "sample:train", sample = 12 }
        targets.rest.test = { files = "sample:test", sample = 15 }
        targets.rest.pool = { files = "sample:dev", sample = 12 }
        methods.plain.curve = { sentences = [2, 5] }
    """,
}
TAGGED = {"The": "DET", "old": "ADJ", "cook": "NOUN", "added": "VERB", "salt": "NOUN", "to": "ADP", "it": "PRON"}


def results_of(path):
    if path.stem == "curve-study":
        return [[list(vars(point).values()) for point in curve.points] for curve in parsuite.load_study(path).curves]
    if path.stem == "annotated":
        expected = parsuite.forecast(path, "sample:raw")
        return [_of_model(parsuite.load(path)), expected.settings["annotated_words"]]
    if path.stem == "appraised":
        return [parsuite.forecast(path, text).overall.las for text in ("sample:raw", "sample:dev")]
    if path.stem == "inflected":
        return _of_model(parsuite.load(path), INFLECTED_TEXT)
    if path.is_dir():
        return _of_study(parsuite.load_study(path))
    if path.stem == "clusters":
        clusters = parsuite.load_clusters(path)
        return [[word, clusters.path_of(word), *clusters.neighbours(word, 1)] for word in clusters.words[:10]]
    if path.stem.startswith("classifier"):
        return classify.load(path).predict([*TEXT.split(","), "Add the sugar and stir.", "Please send the report."])
    if path.stem == "transformer":  # in float32: rounding to 8 bits magnifies what differs between processors
        with mock.patch("parsuite.neural.transformer.inference.has_eight_bit_products", return_value=False):
            return _of_model(parsuite.load(path, device="cpu"))
    if path.stem in ("segmenter", "sentence-network"):
        return [sentence.forms for sentence in parsuite.load(path).segment(UNTIDY_TEXT)]
    return _of_model(parsuite.load(path))


def _of_model(model, text=TEXT):
    if model.info.settings.get("delexicalize"):
        words = (
            parsuite.Word(at, form, "_", tag, "_", "_", None, "_", "_", "_")
            for at, (form, tag) in enumerate(TAGGED.items(), 1)
        )
        parsed = model.parse([parsuite.Sentence(tuple(words), ())], keep_tags=True, confidence=True)
    else:
        parsed = model.parse_text(text, confidence=True)
    words = [[" ".join(map(str, word[:8])), *word.confidence.values()] for sentence in parsed for word in sentence]
    return [model.info.data["fingerprint"], [sentence.confidence for sentence in parsed], words]


def _of_study(result):
    scores = result.problems[0].scores
    return [[method, domain, each.las] for method in scores for domain, each in scores[method][0].domains.items()]
