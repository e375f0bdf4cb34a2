"""The command that measures what releases reveal."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from quietpick.server.cli.options import JsonOption, Machine, RatingsArgument, Seed, grouped
from quietpick.server.cli.protection import EXACT_AND_PRIVATE
from quietpick.server.corpus.reading import CorpusOptions
from quietpick.server.model.method import Method
from quietpick.server.privacy.settings import Privacy
from quietpick.shared.errors import UserError
from quietpick.shared.terminal.render import print_table, print_text, progress

if TYPE_CHECKING:
    from quietpick.server.audit.audit import Audit

_HEADS = "Newcomers Releases Old New Both Control Added Membership Bound"
_LEGEND = (
    "Old and New are from one release alone. Control compares with a release that other people "
    "joined. Added is Both less Control. Membership is 0.5 for chance and 1 for certainty, and "
    "Bound is the most that epsilon allows any test, over that many releases."
)


@grouped
def audit(
    ratings: RatingsArgument,
    reading: CorpusOptions,
    method: Method,
    machine: Machine,
    privacy: Privacy | None,
    rounds: Annotated[int, typer.Option(min=5, help="Batches of newcomers to try, at most.")] = 10,
    seed: Seed = 0,
    as_json: JsonOption = False,
) -> None:
    """Measure what successive releases reveal about a contributor. It takes about 70 builds.

    Example:
      quietpick-server audit ratings.csv
    """
    from quietpick.server.audit.audit import audit
    from quietpick.server.build import load

    if privacy is None:
        raise UserError("An audit always shows --public-data as its control. Leave it out.")
    method.check_publishable()
    method.check_protectable()
    with progress() as show, machine.pool(show) as pool:
        corpus, _ = load(pool, ratings, None, reading, protected=True)
        public, protected = audit(pool, corpus, method, privacy, rounds, seed)
    lost = (
        100 * (1 - protected.ndcg / public.ndcg)
        if protected.ndcg is not None and public.ndcg
        else None
    )
    within_bound = not any(leak.passes_bound for leak in protected.leaks)
    if as_json:
        audits = {"public_data": asdict(public), "protected": asdict(protected)}
        facts = {"epsilon": privacy.epsilon, "ndcg_lost_percent": lost}
        facts_and_audits = audits | facts | {"within_bound": within_bound}
        print(json.dumps({"notice": EXACT_AND_PRIVATE} | facts_and_audits, indent=1))
    else:
        print_text(EXACT_AND_PRIVATE)
        print_text("Knowing half of a newcomer's ratings, a guesser names ten more. Percent right:")
        _print_audit("With --public-data", public)
        _print_audit(f"At epsilon {privacy.epsilon:g}", protected)
        print()
        print_text(_LEGEND)
        if lost is not None:
            print_text(f"Protection costs {lost:.1f}% of NDCG@10.")
    if not within_bound:
        raise UserError(
            f"The guesser found out more than epsilon {privacy.epsilon:g} allows. Run the audit "
            "again with another --seed. If it says the same, publish nothing and report a bug."
        )


def _print_audit(title: str, result: "Audit") -> None:
    accuracy = {"NDCG@10": result.ndcg, "RMSE": result.rmse}
    figures = (f"{name} {value:.3f}" for name, value in accuracy.items() if value is not None)
    print(f"\n{title}: {', '.join(figures)}")
    rows = [
        [
            *map(str, (leak.newcomers, leak.releases, leak.old_alone, leak.new_alone)),
            *map(str, (leak.both, leak.control)),
            f"{leak.added:+.1f}\u00b1{leak.margin:.1f}",
            f"{leak.membership:.2f}\u00b1{leak.membership_margin:.2f}",
            f"{leak.bound:.2f}" if leak.bound else "none",
        ]
        for leak in result.leaks
    ]
    print_table([f">{head}" for head in _HEADS.split()], rows)
