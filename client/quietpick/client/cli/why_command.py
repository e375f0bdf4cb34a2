"""The command that explains a prediction and a place in the list."""

from typing import Annotated

import typer

from quietpick.client import Explanation, Formula, Library, Term, wording
from quietpick.client.cli import options, output
from quietpick.client.cli.options import Csv, Ids, Json, Name, Titles
from quietpick.shared.terminal.program import say
from quietpick.shared.terminal.render import print_table, print_text

_STRONGEST = 5


def why_command(
    titles: Titles = None,
    ids: Ids = None,
    arithmetic: Annotated[
        bool, typer.Option("--arithmetic", help="Show every term of the sums.")
    ] = False,
    novelty: options.Novelty = 0.0,
    all_time: options.AllTime = False,
    formula: options.Equation = Formula.BASELINE,
    as_json: Json = False,
    as_csv: Csv = False,
    name: Name = None,
) -> None:
    """Say why an item has its place in your list, and its predicted rating.

    Examples:
      quietpick why Aliens
      quietpick why Aliens --arithmetic
    """
    library = Library.open(name=name)
    answers = [
        library.explain(item_id, novelty=novelty, all_time=all_time, formula=formula)
        for item_id in options.named_ids(library, titles, ids)
    ]
    if as_json:
        return output.print_json([_record(answer) for answer in answers])
    if as_csv:
        return output.print_csv(Term._fields, (term for it in answers for term in _terms(it, None)))
    for answer in answers:
        print_text(wording.verdict(answer, library.scale.high, library.release.books))
        if answer.predicted is not None:
            _print_prediction(answer, None if arithmetic else _STRONGEST)
        if arithmetic and answer.score:
            _print_score(answer)
        print()
    if not arithmetic:
        say("For every term of the sums, add --arithmetic.")


def _record(answer: Explanation) -> output.Record:
    lists = {key: [it._asdict() for it in getattr(answer, key)] for key in ("terms", "because")}
    return answer._asdict() | lists


def _terms(answer: Explanation, most: int | None) -> list[output.Record]:
    """Return rows whose pulls add up to the prediction. Terms after the `most` are one row."""
    shown = answer.terms[:most]
    others = answer.terms[len(shown) :]
    rows = [
        {"title": "(Baseline)", "pull": answer.baseline},
        *(term._asdict() for term in shown),
        {"title": f"({len(others):,} more that you rated)", "pull": sum(it.pull for it in others)},
        {"title": "(Kept within the scale)", "pull": answer.clipped},
    ]
    return [row for row in rows if row["pull"] or "rating" in row]


def _print_prediction(answer: Explanation, most: int | None) -> None:
    rows, total = [], 0.0
    for term in _terms(answer, most):
        # Rounding the running total, not each pull, makes the column add up as printed.
        pull, total = round(total + term["pull"], 3) - round(total, 3), total + term["pull"]
        rated = (f"{term['rating']:g}", f"{term['weight']:.3f}") if "rating" in term else ("", "")
        rows.append([term["title"], *rated, f"{pull:+.3f}"])
    rows.append(["Predicted rating", "", "", f"{answer.predicted:.3f}"])
    print()
    print_table(["Rated neighbour", ">Yours", ">Weight", ">Pull"], rows)


def _print_score(answer: Explanation) -> None:
    affinity = f"affinity {max(answer.affinity, 0):.3g}"
    drawn = f"({affinity} + liked lately {answer.base:.3g})" if answer.base else affinity
    trend = f" x trend {answer.trend:.2f}" if answer.trend != 1 else ""
    print()
    print_text(f"Score {answer.score:.3g} = {drawn}{trend} x chance of a like {answer.chance:.2f}.")
    if answer.because:
        print()
        print_table(
            ["Drawn by", ">Affinity"], [[r.title, f"{r.weight:+.3g}"] for r in answer.because]
        )
