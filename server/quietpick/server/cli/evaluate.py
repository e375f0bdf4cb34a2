"""The command that measures a release's accuracy."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from quietpick.server.cli.extend import DetailsPath
from quietpick.server.cli.options import JsonOption, Machine, RatingsArgument, Seed, grouped
from quietpick.server.cli.protection import EXACT_AND_PRIVATE
from quietpick.server.corpus.reading import CorpusOptions
from quietpick.server.model.method import Method
from quietpick.server.privacy.settings import Privacy
from quietpick.shared.errors import UserError
from quietpick.shared.files import check_writable, replacing
from quietpick.shared.scoring.prediction import Formula
from quietpick.shared.scoring.profile import Order
from quietpick.shared.terminal.program import with_options
from quietpick.shared.terminal.render import print_fields, print_table, print_text, progress

if TYPE_CHECKING:
    from quietpick.server.evaluation.evaluate import Result
    from quietpick.server.evaluation.study import Study


@grouped
def evaluate(
    ratings: RatingsArgument,
    reading: CorpusOptions,
    method: Method,
    machine: Machine,
    privacy: Privacy | None,
    items: Annotated[Path | None, typer.Option(metavar="FILE", help="As for build.")] = None,
    details: DetailsPath = None,
    compare: Annotated[
        list[str] | None,
        typer.Option(metavar="METHODS", help="Such as cosine,pearson+negative; or all."),
    ] = None,
    protocol: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="random, latest, new, future or unrated."),
    ] = None,
    people: Annotated[int, typer.Option(min=1, help="The most people to hold out.")] = 2000,
    seed: Seed = 0,
    formula: Annotated[Formula, typer.Option(help="As for the client.")] = Formula.BASELINE,
    order: Annotated[Order, typer.Option(help="As for the client.")] = Order.SCORE,
    novelty: Annotated[float, typer.Option(help="As for the client.")] = 0.0,
    as_json: JsonOption = False,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Also write a page with plots.")
    ] = None,
) -> None:
    """Measure a release's accuracy on people whom its build never saw.

    Examples:
      quietpick-server evaluate ratings.csv
      quietpick-server evaluate ratings.csv --protocol future
      quietpick-server evaluate ml-latest-small --public-data --compare all --report report.html
    """
    from quietpick.server.build import load
    from quietpick.server.corpus.files import check_output
    from quietpick.server.evaluation.contenders import Asking
    from quietpick.server.evaluation.evaluate import every_method
    from quietpick.server.evaluation.study import Plan, choose_protocols, run_study

    protocols = choose_protocols(_words(protocol))
    others = [Method.parse(name) for name in _words(compare) if name != "all"]
    if not 0 <= novelty <= 1:
        raise UserError("--novelty is a number from 0 to 1.")
    if report:
        check_writable(report)
        check_output(report, ratings, items, details)
    with progress() as show, machine.pool(show) as pool:
        corpus, listed = load(pool, ratings, items, reading, privacy is not None)
        others += every_method(corpus.feedback, bool(privacy)) if "all" in _words(compare) else []
        others = [
            replace(other, min_raters=other.min_raters or method.min_raters) for other in others
        ]
        plan = Plan(
            methods=list(dict.fromkeys([method, *others])),
            privacy=privacy,
            protocols=protocols,
            asking=Asking(order, formula, novelty),
            people=people,
            seed=seed,
            details=details,
            for_report=report is not None,
        )
        study = run_study(pool, corpus, listed, plan)
    if report:
        from quietpick.server.evaluation.report import html_report

        page = html_report(ratings.name, study, [*_verdict(study), EXACT_AND_PRIVATE])
        with replacing(report) as file:
            file.write(page.encode(errors="replace"))
    if as_json:
        print(json.dumps(_record(study), indent=1))
    else:
        _print(study)


def _words(texts: list[str] | None) -> list[str]:
    return [word.strip() for text in texts or () for word in text.split(",")]


def _verdict(study: "Study") -> list[str]:
    from quietpick.server.evaluation.verdict import verdict

    return list(map(with_options, verdict(study)))


def _record(study: "Study") -> dict[str, object]:
    def rows(results: list["Result"]) -> list[dict[str, object]]:
        return [
            {"method": r.method, "protocol": r.protocol, "bytes": r.size, **asdict(r.scores)}
            for r in results
        ]

    return {
        "verdict": " ".join(_verdict(study)),
        "notice": EXACT_AND_PRIVATE,
        "items": study.items,
        "items_with_neighbours": study.linked,
        "held_out": len(study.evaluation.held),
        "built_from": study.evaluation.census.people,
        "protected": bool(study.plan.privacy),
        "results": rows(study.results),
        "variations": rows(study.variations),
        "protection": rows(list(study.protection.values())),
        "samples": study.samples,
    }


def _print(study: "Study") -> None:
    from quietpick.server.evaluation import summary
    from quietpick.server.evaluation.verdict import method_note

    for sentence in [*_verdict(study), EXACT_AND_PRIVATE]:
        print_text(sentence)
    if study.samples:
        print(f"\n{summary.SAMPLE_TITLE}")
    for title, alike in summary.sample_rows(study.samples):
        print_text(f"{summary.SAMPLE_HEADS[0]} {title}: {alike}")
    for name, results in study.by_protocol().items():
        print(f"\n{summary.TITLES[name]} ({results[0].scores.people:,} people)")
        print_table(summary.HEADS, [summary.row_of(result) for result in results])
    print()
    print_text(f"{summary.NOTE} {method_note(study)}")
    if study.variations:
        print(f"\n{summary.LIST_TITLE}")
        print_table(summary.LIST_HEADS, summary.list_rows(study.variations))
        print()
        print_text(summary.LIST_NOTE)
    print()
    print_fields(study.evaluation.corpus.account())
