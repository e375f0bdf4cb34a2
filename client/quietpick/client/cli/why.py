"""The command that explains a prediction and a place in the list."""

from quietpick.client import render
from quietpick.client.cli import common
from quietpick.client.cli.ask import AllTime, Equation
from quietpick.client.cli.common import Csv, Ids, Json, Name, Titles
from quietpick.client.home import DEFAULT_LIBRARY
from quietpick.client.recommend.filters import Filters
from quietpick.client.recommend.recommender import Explanation, Term
from quietpick.shared.scoring.profile import Formula
from quietpick.shared.terminal.render import print_table, print_text
from quietpick.shared.titles.reference import dated


def why_command(
    titles: Titles = None,
    ids: Ids = None,
    all_time: AllTime = False,
    formula: Equation = Formula.BASELINE,
    as_json: Json = False,
    as_csv: Csv = False,
    name: Name = DEFAULT_LIBRARY,
) -> None:
    """Show the sum behind an item's predicted rating, and what drove its place in your list.

    Example:
      quietpick why Aliens
    """
    with common.opened(name) as library:
        mine = library.history()
        answers = [
            library.recommender.explain(
                mine.ratings,
                item_id,
                rated_at=None if all_time else mine.rated_at,
                filters=Filters(exclude=[*mine.seen, *mine.hidden]),
                formula=formula,
            )
            for item_id in common.named_ids(library, titles, ids)
        ]
    if as_json:
        render.print_json([_record(answer) for answer in answers])
    elif as_csv:
        terms = (term for answer in answers for term in _terms(answer))
        render.print_csv(Term._fields, terms)
    else:
        for answer in answers:
            _print(answer)


def _record(answer: Explanation) -> common.Record:
    lists = {key: [it._asdict() for it in getattr(answer, key)] for key in ("terms", "because")}
    return answer._asdict() | lists


def _terms(answer: Explanation) -> list[common.Record]:
    """Return the rows whose pulls add up to the prediction."""
    ends = [{"title": "(Kept within the scale)", "pull": answer.clipped}] if answer.clipped else []
    baseline = [{"title": "(Baseline)", "pull": answer.baseline}] if answer.baseline else []
    return [*baseline, *(term._asdict() for term in answer.terms), *ends]


def _print(answer: Explanation) -> None:
    print_text(dated(answer.title, answer.year))
    if answer.predicted is not None:
        rows, total = [], 0.0
        for term in _terms(answer):
            # Rounding the running total, not each pull, makes the column add up as printed.
            pull, total = round(total + term["pull"], 3) - round(total, 3), total + term["pull"]
            rated = (
                (f"{term['rating']:g}", f"{term['weight']:.3f}") if "rating" in term else ("", "")
            )
            rows.append([term["title"], *rated, f"{pull:+.3f}"])
        rows.append(["Predicted rating", "", "", f"{answer.predicted:.3f}"])
        print()
        print_table(["Rated neighbour", ">Yours", ">Weight", ">Pull"], rows)
    print()
    if answer.place is None:
        print_text("It is not in your list, because you have rated, seen or hidden it.")
    elif answer.score:
        trend = f" x trend {answer.trend:.2f}" if answer.trend != 1 else ""
        print_text(
            f"Number {answer.place:,} in your list. Score {answer.score:.3g} = affinity "
            f"{answer.affinity:.3g}{trend} x chance of a like {answer.chance:.2f}."
        )
        print()
        print_table(
            ["Drawn by", ">Affinity"], [[r.title, f"{r.weight:+.3g}"] for r in answer.because]
        )
    else:
        print_text(
            f"Number {answer.place:,} in your list. Nothing that you rated draws it, "
            "so its place rests on how well it is likely to be rated."
        )
