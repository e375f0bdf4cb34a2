"""The command that explains a prediction and a place in the list."""

from itertools import accumulate, pairwise
from typing import Annotated

import typer

from quietpick.client import Explanation, Formula, Library, Term, wording
from quietpick.client.cli import options, output
from quietpick.client.cli.options import Csv, Ids, Json, Name, Titles
from quietpick.shared.terminal.program import say
from quietpick.shared.terminal.render import print_table, print_text


def why_command(
    titles: Titles = None,
    ids: Ids = None,
    arithmetic: Annotated[
        bool, typer.Option("--arithmetic", help="Also show the terms of the predicted rating.")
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
        return output.print_csv(Term._fields, (row for answer in answers for row in _terms(answer)))
    books = library.release.books
    for answer in answers:
        print_text(wording.verdict(answer, library.scale.high, books))
        print()
        signals = wording.signal_rows(answer, books)
        rows = zip(signals, _adding_up([added for _, added in signals], 2), strict=True)
        print_table(
            ["Signal", ">Added"],
            [
                *([words, added] for (words, _), added in rows),
                ["Score", f"{sum(added for _, added in signals):.2f}"],
            ],
        )
        print()
        if arithmetic and answer.predicted is not None:
            _print_prediction(answer)
    if not arithmetic and library.release.predicts:
        say("For the terms of the predicted rating, add --arithmetic.")


def _record(answer: Explanation) -> output.Record:
    lists = {
        name: [entry._asdict() for entry in getattr(answer, name)]
        for name in ("terms", "signals", "because")
    }
    return answer._asdict() | lists


def _terms(answer: Explanation) -> list[output.Record]:
    """Return rows whose pulls add up to the prediction."""
    clipping = [{"title": "(Kept within the scale)", "pull": answer.clipped}]
    return [
        {"title": "(Baseline)", "pull": answer.baseline},
        *(term._asdict() for term in answer.terms),
        *(clipping if answer.clipped else ()),
    ]


def _adding_up(numbers: list[float], digits: int) -> list[str]:
    """Round the running total, and not each number, so that the column adds up as printed."""
    totals = [round(total, digits) for total in accumulate(numbers, initial=0.0)]
    return [f"{after - before:+.{digits}f}" for before, after in pairwise(totals)]


def _print_prediction(answer: Explanation) -> None:
    terms, rows = _terms(answer), []
    for term, pull in zip(terms, _adding_up([term["pull"] for term in terms], 3), strict=True):
        rated = (f"{term['rating']:g}", f"{term['weight']:.3f}") if "rating" in term else ("", "")
        rows.append([term["title"], *rated, pull])
    rows.append(["Predicted rating", "", "", f"{answer.predicted:.3f}"])
    print_table(["Rated neighbour", ">Yours", ">Weight", ">Pull"], rows)
    print()
