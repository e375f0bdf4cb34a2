"""Commands that measure what a release would achieve, and what it would reveal."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

import typer

from quietpick.server.cli.options import Json, Machine, Public, Ratings, grouped
from quietpick.server.options import Method, Reading
from quietpick.shared.errors import UserError
from quietpick.shared.files import check_writable, replacing
from quietpick.shared.scoring import Formula, Order
from quietpick.shared.screen import print_table, print_text, progress

Seed = Annotated[int, typer.Option(min=0, help="Another seed chooses other people.")]
_SIZES = (10, 25, 50, 400)


@grouped
def evaluate(
    ratings: Ratings,
    reading: Reading,
    method: Method,
    machine: Machine,
    compare: Annotated[
        list[str] | None,
        typer.Option(metavar="METHODS", help="Such as cosine,pearson+negative; or all."),
    ] = None,
    protocol: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="random, latest or new; by default all."),
    ] = None,
    public_data: Public = False,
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
    from quietpick.server.evaluation.evaluate import Evaluation, every_method, trial_secret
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
    secret = None if public_data else trial_secret(seed)
    with progress() as show, machine.pool(show) as pool:
        corpus, _ = load(pool, ratings, None, reading)
        others += every_method(corpus.feedback) if "all" in names else []
        others = [replace(it, min_raters=it.min_raters or method.min_raters) for it in others]
        evaluation = Evaluation(pool, corpus, protocols, people, seed)
        results = [
            r
            for it in dict.fromkeys([method, *others])
            for r in evaluation.method(it, secret, order, formula)
        ]
        results += evaluation.baselines()
        swept = [replace(method, neighbours=size) for size in _SIZES if report and results[0].size]
        sizes = [next(evaluation.method(it, secret, order, formula)) for it in swept]

    intro = (
        f"{len(evaluation.held):,} people held out, and {evaluation.census.people:,} built from, "
        f"{'with protection (--public-data turns it off)' if secret else 'without protection'}."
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
        return print(json.dumps({**counts, "protected": bool(secret), "results": rows}, indent=1))
    print_text(intro)
    for name, cases in evaluation.cases.items():
        print(f"\n{summary.TITLES[name]} ({len(cases):,} people)")
        print_table(summary.HEADS, [summary.row_of(r) for r in results if r.protocol == name])
    print()
    print_text(summary.NOTE)


@grouped
def audit(
    ratings: Ratings,
    reading: Reading,
    method: Method,
    machine: Machine,
    rounds: Annotated[int, typer.Option(min=5, help="Batches of newcomers to try, at most.")] = 10,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Measure what successive releases reveal about a contributor. It takes about 70 builds.

    Example:
      quietpick-server audit ratings.csv
    """
    from quietpick.server.build import load
    from quietpick.server.evaluation.audit import audit

    method.check_publishable()
    with progress() as show, machine.pool(show) as pool:
        corpus, _ = load(pool, ratings, None, reading)
        public, protected = audit(pool, corpus, method, rounds, seed)
    lost = (
        100 * (1 - protected.ndcg / public.ndcg)
        if protected.ndcg is not None and public.ndcg
        else None
    )
    if as_json:
        audits = {"public_data": asdict(public), "protected": asdict(protected)}
        return print(json.dumps(audits | {"ndcg_lost_percent": lost}, indent=1))
    print_text("Knowing half of a newcomer's ratings, a guesser names ten more. Percent right:")
    heads = [
        ">Newcomers",
        ">Releases",
        ">Old",
        ">New",
        ">Both",
        ">Control",
        ">Added",
        ">Membership",
    ]
    for title, result in (("With --public-data", public), ("With protection", protected)):
        accuracy = {"NDCG@10": result.ndcg, "RMSE": result.rmse}
        print(
            f"\n{title}: " + ", ".join(f"{k} {v:.3f}" for k, v in accuracy.items() if v is not None)
        )
        rows = [
            [
                *map(
                    str,
                    (it.newcomers, it.releases, it.old_alone, it.new_alone, it.both, it.control),
                ),
                f"{it.added:+.1f}\u00b1{it.margin:.1f}",
                f"{it.membership:.2f}",
            ]
            for it in result.leaks
        ]
        print_table(heads, rows)
    print()
    print_text(
        "Old and New are from one release alone. Control compares with a release that other people "
        "joined. Added is Both less Old. Membership is 0.5 for chance and 1 for certainty. "
        "Building unchanged ratings again gave "
        f"{'the same' if protected.republished_identical else 'OTHER'} "
        "numbers; the ten releases each follow a change."
    )
    if lost is not None:
        print_text(f"Protection costs {lost:.1f}% of NDCG@10.")
