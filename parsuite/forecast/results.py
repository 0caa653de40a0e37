"""What `parsuite.forecast` returns, and how it is printed."""

from dataclasses import dataclass, field
from typing import Any

from parsuite.base.arrays import Interval
from parsuite.base.messages import shortened
from parsuite.base.results import Cell, Figure, Result, Table, percent
from parsuite.corpus.sentences import Sentences
from parsuite.eval.counts import METRICS
from parsuite.forecast.drafts import Drafts

_SHOWN_SENTENCES, _SHOWN_CHARACTERS = 20, 90


@dataclass(frozen=True)
class ExpectedScores:
    """Percentages, or None for what the model does not predict. `interval` is that of LAS.

    Where `out_of_range` is set, the text is too far from the treebank: the scores mean little, and the intervals
    reach down to 0. Where `unusual` is set, it is unlike the texts on which the forecast was fitted, and the intervals
    are wider. `confidences` has the mean, for each metric, of those that parsing gives.

    Attributes:
        sentences: How many sentences the forecast is for.
        words: How many words they have.
        upos, xpos, uas, las: The expected scores.
        intervals: The interval of each metric.
        unknown_rate: The percentage of words that the treebank lacks.
        divergence: How far the text's common words are from the treebank's, in bits.
        segmenting_losses: For raw text, the points that each score has lost to the errors expected in segmenting.
        gain: With `against`, the points by which the model will beat the other, on the same words.
        gain_interval: The interval of that gain.
        disagreement: The percentage of words on which the two differ.
        verdict: `a gain is shown`, `a loss is shown` or `no gain is shown`.
    """

    sentences: int
    words: int
    upos: float | None
    xpos: float | None
    uas: float | None
    las: float | None
    interval: Interval | None
    intervals: dict[str, Interval]
    confidences: dict[str, float]
    unknown_rate: float
    divergence: float
    out_of_range: bool
    unusual: bool = False
    segmenting_losses: dict[str, float] = field(default_factory=dict)
    gain: float | None = None
    gain_interval: Interval | None = None
    disagreement: float | None = None
    verdict: str | None = None


@dataclass(frozen=True)
class Suggestion:
    """A sentence worth annotating.

    Attributes:
        file, line: Where it stands.
        words: Its length.
        expected_errors: How many of its words the model expects to have wrong.
        text: The sentence as it is written.
        differing_words: With `against`, on how many of its words the two models differ.
    """

    file: str
    line: int
    words: int
    expected_errors: float
    text: str
    differing_words: int | None = None


@dataclass(frozen=True, repr=False)
class Forecast(Result):
    """What `parsuite.forecast` returns.

    Attributes:
        overall: The expected scores on the whole text.
        domains: Those in each domain, if they were asked for.
        to_annotate: The sentences most worth annotating, the best first. With `against`, they are those on which the
            two models differ most.
        settings: The options that gave this result.
        warnings: What calls for care, in sentences.
    """

    overall: ExpectedScores
    domains: dict[str, ExpectedScores]
    to_annotate: list[Suggestion]
    settings: dict[str, Any]
    warnings: list[str]
    _drafts: Sentences

    @property
    def drafts(self) -> Drafts:
        """The sentences in `to_annotate` as the model parsed them, to be corrected.

        Their `write` refuses to replace a file, unless it is given `force=True`.
        """
        return Drafts(self._drafts)

    def _tables(self) -> list[Table]:
        has = self.overall.intervals
        shown = [next(filter(has.__contains__, pair), None) for pair in (("upos", "xpos"), ("las", "uas"))]
        metrics = [each for each in shown if each]
        rows: list[list[Cell]] = [
            [
                f"{name} (out of range)" if each.out_of_range else name,
                each.words,
                *(Figure(x, ".1f") for metric in metrics for x in (getattr(each, metric), *each.intervals[metric])),
                *(Figure(each.confidences[metrics[-1]], ".1f"), Figure(each.unknown_rate, ".1f"), each.divergence),
            ]
            for name, each in [*self.domains.items(), ("overall", self.overall)]
        ]
        scores = [METRICS[metric] + end for metric in metrics for end in ("", " low", " high")]
        listed: list[list[Cell]] = [
            [
                f"{each.file}:{each.line}",
                each.words,
                Figure(each.expected_errors, ".1f"),
                shortened(each.text, _SHOWN_CHARACTERS),
            ]
            for each in self.to_annotate[:_SHOWN_SENTENCES]
        ]
        expected = Table(["domain", "words", *scores, "confidence", "unknown %", "divergence"], rows)
        suggested = Table(["place", "words", "errors", "sentence"], listed, "Most worth annotating")
        if self.overall.gain is None:
            return [expected, suggested] if listed else [expected]
        gains: list[list[Cell]] = [
            [
                name,
                *(Figure(points, "+.1f") for points in (scores.gain, *(scores.gain_interval or ()))),
                *(Figure(scores.disagreement, ".1f"), scores.verdict),
            ]
            for name, scores in [*self.domains.items(), ("overall", self.overall)]
        ]
        for row, sentence in zip(listed, self.to_annotate, strict=False):
            row[2] = sentence.differing_words
        title = f"The gain in {METRICS[self.settings['gain_metric']]} over the other model"
        compared = Table(["domain", "gain", "low", "high", "differing %", "verdict"], gains, title)
        disputed = Table(["place", "words", "differing", "sentence"], listed, "Checking these settles it soonest")
        return [expected, compared, disputed] if listed else [expected, compared]

    def _notes(self) -> list[str]:
        settings = self.settings
        splitting = "The scores assume that the text is split correctly."
        if losses := self.overall.segmenting_losses:
            metric, loss = next(iter(losses.items()))
            splitting = (
                f"The scores allow for errors in splitting the raw text, which cost {loss:.1f} {METRICS[metric]}."
            )
        notes = [
            f"Intervals are {percent(settings['level'])}. {splitting} "
            f"In text like the treebank, {settings['usual_unknown_rate']:.1f} % of the words are unknown."
        ]
        if settings["domains_from"]:
            notes.append(f"Domains come from {settings['domains_from']}.")
        if settings["annotated_words"]:
            stored = ", among them those on which the model was cross-validated" if settings["cross_validated"] else ""
            notes.append(f"{settings['annotated_words']:,} annotated words sharpen this{stored}.")
        else:
            notes.append(
                "The forecast assumes the conventions of the model's treebank. Against annotation that follows others, "
                "the scores are lower. To find out, give as --annotated a few sentences that it has not learnt from."
            )
        return notes
