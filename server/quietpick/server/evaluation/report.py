"""An evaluation as one HTML file, which needs no network and runs no script."""

import io
from collections.abc import Callable, Sequence
from html import escape

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from quietpick.server.evaluation.evaluate import Evaluation, Result
from quietpick.server.evaluation.people import NEW_USER_SIZES
from quietpick.server.evaluation.study import Study
from quietpick.server.evaluation.summary import (
    HEADS,
    LIST_HEADS,
    LIST_NOTE,
    LIST_TITLE,
    NOTE,
    SAMPLE_HEADS,
    SAMPLE_TITLE,
    TITLES,
    list_rows,
    row_of,
    sample_rows,
)
from quietpick.server.evaluation.verdict import method_note

_LINES = 8
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem;
       color: #222; background: #fff }
.plots { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(26rem, 100%), 1fr));
         gap: 1.5rem }
figure { margin: 0 } figcaption, .note { color: #555 } svg { width: 100%; height: auto }
.table { overflow-x: auto } table { border-collapse: collapse; width: 100% }
th, td { padding: .2rem .6rem; text-align: right; border-bottom: 1px solid #ddd;
         white-space: nowrap; font-variant-numeric: tabular-nums }
th:first-child, td:first-child { text-align: left }
.words th, .words td { text-align: left; white-space: normal; vertical-align: top }
"""


def html_report(name: str, study: Study, opening: Sequence[str]) -> str:
    """Return the page, which begins with the paragraphs of `opening`."""
    tables = "".join(
        _table(TITLES[protocol], HEADS, [row_of(result) for result in results])
        for protocol, results in study.by_protocol().items()
    )
    return (
        "<!doctype html><html lang='en'><meta charset='utf-8'>"
        "<meta name='viewport' content='width=device-width, initial-scale=1'>"
        f"<title>quietpick on {escape(name)}</title><style>{_STYLE}</style>"
        f"<h1>quietpick on {escape(name)}</h1>"
        + "".join(f"<p>{escape(sentence)}</p>" for sentence in opening)
        + _table(SAMPLE_TITLE, SAMPLE_HEADS, sample_rows(study.samples), "words")
        + _table(LIST_TITLE, LIST_HEADS, list_rows(study.variations))
        + (f"<p class='note'>{escape(LIST_NOTE)}</p>" if study.variations else "")
        + f"<div class='plots'>{_plots(study)}</div>"
        + f"{tables}<p class='note'>{escape(NOTE)} {escape(method_note(study))}</p></html>"
    )


def _table(title: str, heads: Sequence[str], rows: list[list[str]], kind: str = "") -> str:
    if not rows:
        return ""
    return (
        f"<h2>{title}</h2><div class='table {kind}'><table><tr>"
        + "".join(f"<th>{head.lstrip('>')}</th>" for head in heads)
        + "".join("<tr>" + "".join(f"<td>{escape(cell)}</td>" for cell in row) for row in rows)
        + "</table></div>"
    )


def _plots(study: Study) -> str:
    """Plot the first protocol that holds people out, if there is one."""
    evaluation, results = study.evaluation, study.results
    protocol = next(iter(evaluation.cases), None)
    first = [r for r in results if r.protocol == protocol]
    if not first:
        return ""
    lines = [r.method for r in first if r.method not in ("popularity", "biases")][: _LINES - 2]
    lines += ["popularity", "biases"]
    shown = [r for r in first if r.method in lines]
    plots: dict[str, Callable[[Axes], None]] = {
        "Accuracy against release size": lambda axes: _size(axes, first, study.sizes, lines),
        "Accuracy against profile length": lambda axes: _length(axes, evaluation, results, lines),
        "Predicted against actual": lambda axes: _calibration(axes, evaluation, shown, lines),
        "Popularity of the picks": lambda axes: _popularity(axes, evaluation, shown, lines),
    }
    return "".join(map(_figure, plots, plots.values()))


def _figure(title: str, draw: Callable[[Axes], None]) -> str:
    figure = Figure((5.6, 4.2), layout="constrained")
    axes = figure.add_subplot()
    draw(axes)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    if axes.get_legend_handles_labels()[0]:
        axes.legend(fontsize=8)
    out = io.StringIO()
    with rc_context({"svg.fonttype": "none"}):
        figure.savefig(
            out, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
        )
    svg = out.getvalue()
    return f"<figure><h2>{title}</h2>{svg[svg.index('<svg') :]}</figure>"


def _colour(method: str, lines: list[str]) -> tuple[float, ...]:
    return tuple(colormaps["tab10"](lines.index(method))) if method in lines else (0.7, 0.7, 0.7)


def _size(axes: Axes, first: list[Result], sizes: list[Result], lines: list[str]) -> None:
    def point(result: Result) -> list[tuple[float, float]]:
        ndcg = result.scores.ndcg
        return [(result.size / 1e6, ndcg.value)] if result.size and ndcg else []

    if curve := sorted(p for result in [first[0], *sizes] for p in point(result)):
        label = f"{first[0].method}, other numbers of neighbours"
        axes.plot(*zip(*curve, strict=True), ".-", color=_colour(lines[0], lines), label=label)
    for result in first:
        for x, y in point(result):
            label = result.method if result.method in lines else ""
            axes.plot(x, y, "o", color=_colour(result.method, lines), label=label)
    axes.set(xlabel="Release, MB", ylabel="NDCG@10", xlim=(0, None), ylim=(0, None))


def _length(axes: Axes, evaluation: Evaluation, results: list[Result], lines: list[str]) -> None:
    lengths = {f"new-{size}": size for size in NEW_USER_SIZES}
    for method in lines:
        points = [
            (lengths[r.protocol], ndcg.value, ndcg.low, ndcg.high)
            for r in results
            if r.method == method and r.protocol in lengths and (ndcg := r.scores.ndcg)
        ]
        x, y, low, high = np.reshape(points, (-1, 4)).T
        axes.plot(x, y, "o-", color=_colour(method, lines), label=method)
        axes.fill_between(x, low, high, color=_colour(method, lines), alpha=0.1, linewidth=0)
    axes.set(xlabel="Known ratings", ylabel="NDCG@10", xticks=NEW_USER_SIZES, ylim=(0, None))


def _calibration(axes: Axes, evaluation: Evaluation, shown: list[Result], lines: list[str]) -> None:
    for result in shown:
        guesses = [answer.predicted for answer in result.answers if answer.predicted is not None]
        if guesses:
            predicted = np.concatenate(guesses)
            actual = np.concatenate([case.actual for case in evaluation.cases[result.protocol]])
            groups = np.array_split(np.argsort(predicted), min(20, len(predicted)))
            means = ([values[group].mean() for group in groups] for values in (predicted, actual))
            axes.plot(*means, ".-", color=_colour(result.method, lines), label=result.method)
    middle = float(np.mean(axes.get_xlim()))
    axes.axline((middle, middle), slope=1, color="#888", linestyle=":")
    axes.set(xlabel="Predicted rating, in twenty groups", ylabel="Mean actual rating")


def _popularity(axes: Axes, evaluation: Evaluation, shown: list[Result], lines: list[str]) -> None:
    places = np.argsort(np.argsort(-evaluation.census.raters, kind="stable")) + 1
    like, grid = evaluation.corpus.scale.like, np.geomspace(1, len(places), 100)

    def shares(items: list[np.ndarray[tuple[int], np.dtype[np.intp]]]) -> list[float]:
        ranks = np.sort(places[np.concatenate(items)])
        return list(np.searchsorted(ranks, grid, "right") / max(len(ranks), 1))

    for result in shown:
        picks = [answer.picks[answer.picks >= 0] for answer in result.answers]
        axes.plot(grid, shares(picks), color=_colour(result.method, lines), label=result.method)
    liked = [case.hidden[case.actual >= like] for case in evaluation.cases[shown[0].protocol]]
    axes.plot(grid, shares(liked), "k--", label="what people really liked")
    axes.set(xlabel="Among this many most rated items", ylabel="Share of picks", xscale="log")
