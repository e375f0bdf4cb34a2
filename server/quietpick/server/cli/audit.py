"""The command that measures what releases reveal."""

import json
from dataclasses import asdict
from typing import Annotated

import typer

from quietpick.server.cli.options import Json, Machine, Ratings, Seed, grouped
from quietpick.server.corpus.reading import Reading
from quietpick.server.model.method import Method
from quietpick.server.privacy.settings import Privacy
from quietpick.shared.errors import UserError
from quietpick.shared.terminal.render import print_table, print_text, progress


@grouped
def audit(
    ratings: Ratings,
    reading: Reading,
    method: Method,
    machine: Machine,
    privacy: Privacy | None,
    rounds: Annotated[int, typer.Option(min=5, help="Batches of newcomers to try, at most.")] = 10,
    seed: Seed = 0,
    as_json: Json = False,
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
        corpus, _ = load(pool, ratings, None, reading)
        public, protected = audit(pool, corpus, method, privacy, rounds, seed)
    lost = (
        100 * (1 - protected.ndcg / public.ndcg)
        if protected.ndcg is not None and public.ndcg
        else None
    )
    if as_json:
        audits = {"public_data": asdict(public), "protected": asdict(protected)}
        return print(
            json.dumps(audits | {"epsilon": privacy.epsilon, "ndcg_lost_percent": lost}, indent=1)
        )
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
        ">Bound",
    ]
    for title, result in (
        ("With --public-data", public),
        (f"At epsilon {privacy.epsilon:g}", protected),
    ):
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
                f"{it.membership:.2f}\u00b1{it.membership_margin:.2f}",
                f"{it.bound:.2f}" if it.bound else "none",
            ]
            for it in result.leaks
        ]
        print_table(heads, rows)
    print()
    print_text(
        "Old and New are from one release alone. Control compares with a release that other people "
        "joined. Added is Both less Control. Membership is 0.5 for chance and 1 for certainty, and "
        "Bound is the most that epsilon allows any test, over that many releases."
    )
    if lost is not None:
        print_text(f"Protection costs {lost:.1f}% of NDCG@10.")
