"""The command that measures a release's accuracy."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

import typer

from quietpick.server.cli.options import Json, Machine, Ratings, Seed, grouped
from quietpick.server.corpus.reading import Reading
from quietpick.server.model.method import Method
from quietpick.server.privacy.settings import Privacy
from quietpick.shared.errors import UserError
from quietpick.shared.files import check_writable, replacing
from quietpick.shared.scoring.profile import Formula, Order
from quietpick.shared.terminal.render import print_table, print_text, progress

_SIZES = (10, 25, 50, 400)


@grouped
def evaluate(
    ratings: Ratings,
    reading: Reading,
    method: Method,
    machine: Machine,
    privacy: Privacy | None,
    items: Annotated[Path | None, typer.Option(metavar="FILE", help="As for build.")] = None,
    compare: Annotated[
        list[str] | None,
        typer.Option(metavar="METHODS", help="Such as cosine,pearson+negative; or all."),
    ] = None,
    protocol: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="random, latest or new; by default all."),
    ] = None,
    people: Annotated[int, typer.Option(min=1, help="The most people to hold out.")] = 2000,
    seed: Seed = 0,
    formula: Annotated[Formula, typer.Option(help="As for the client.")] = Formula.BASELINE,
    order: Annotated[Order, typer.Option(help="As for the client.")] = Order.SCORE,
    as_json: Json = False,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Also write a page with plots.")
    ] = None,
) -> None:
    """Measure a release's accuracy on people whom its build never saw.

    Examples:
      quietpick-server evaluate ratings.csv
      quietpick-server evaluate ml-latest-small --public-data --compare all --report report.html
    """
    from quietpick.server.build import load
    from quietpick.server.evaluation import summary
    from quietpick.server.evaluation.evaluate import Evaluation, every_method
    from quietpick.server.evaluation.people import PROTOCOLS

    asked = [name.strip() for text in protocol or PROTOCOLS for name in text.split(",")]
    if odd := set(asked) - {*PROTOCOLS, "new"}:
        raise UserError(
            f"{odd.pop()!r} is not a protocol. Choose from: new, {', '.join(PROTOCOLS)}."
        )
    protocols = tuple(p for p in PROTOCOLS if p in asked or p.partition("-")[0] in asked)
    names = [name.strip() for text in compare or () for name in text.split(",")]
    others = [Method.parse(name) for name in names if name != "all"]
    if report:
        check_writable(report)
    with progress() as show, machine.pool(show) as pool:
        corpus, listed = load(pool, ratings, items, reading)
        others += every_method(corpus.feedback) if "all" in names else []
        others = [replace(it, min_raters=it.min_raters or method.min_raters) for it in others]
        evaluation = Evaluation(pool, corpus, protocols, people, seed, listed)
        results = [
            r
            for it in dict.fromkeys([method, *others])
            for r in evaluation.method(it, privacy, order, formula)
        ]
        results += evaluation.baselines()
        swept = [replace(method, neighbours=size) for size in _SIZES if report and results[0].size]
        sizes = [next(evaluation.method(it, privacy, order, formula)) for it in swept]

    intro = (
        f"{len(evaluation.held):,} people held out, and {evaluation.census.people:,} built from, "
        f"{'with protection (--public-data turns it off)' if privacy else 'without protection'}."
    )
    if report:
        from quietpick.server.evaluation.report import html_report

        with replacing(report) as file:
            file.write(
                html_report(ratings.name, intro, evaluation, results, sizes).encode(
                    errors="replace"
                )
            )
    if as_json:
        rows = [
            {"method": r.method, "protocol": r.protocol, "bytes": r.size, **asdict(r.scores)}
            for r in results
        ]
        counts = {"held_out": len(evaluation.held), "built_from": evaluation.census.people}
        return print(json.dumps({**counts, "protected": bool(privacy), "results": rows}, indent=1))
    print_text(intro)
    for name, cases in evaluation.cases.items():
        print(f"\n{summary.TITLES[name]} ({len(cases):,} people)")
        print_table(summary.HEADS, [summary.row_of(r) for r in results if r.protocol == name])
    print()
    print_text(summary.NOTE)
