"""Commands that make a release, and show what one holds."""

import json
import time
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from quietpick.server.cli.options import Json, Keys, Machine, Public, Ratings, grouped
from quietpick.server.corpus.reading import Reading
from quietpick.server.keys import keys_folder, noise_secret
from quietpick.server.model.method import Method
from quietpick.server.privacy.settings import Privacy
from quietpick.shared.errors import UserError
from quietpick.shared.files import check_writable
from quietpick.shared.release.file import Release, read_release
from quietpick.shared.terminal.render import print_fields, print_text, progress

_FEW_PEOPLE = 2000


@grouped
def build(
    ratings: Ratings,
    out: Annotated[Path, typer.Option(metavar="FILE.qpk", help="The release to write.")],
    reading: Reading,
    method: Method,
    machine: Machine,
    items: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The catalogue of titles.")
    ] = None,
    public_data: Public = False,
    credit: Annotated[
        str, typer.Option(help="The data's source and terms, for users to see.")
    ] = "",
    keys: Keys = None,
    cluster: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Build on this Dask scheduler.")
    ] = "",
) -> None:
    """Turn ratings into a release.

    Examples:
      quietpick-server build ml-32m.zip --out films.qpk --public-data
      quietpick-server build ratings.csv --items titles.csv --out ours.qpk
    """
    method.check_publishable()
    check_writable(out)
    if out.exists() and any(
        path and path.exists() and out.samefile(path) for path in (ratings, items)
    ):
        raise UserError(f"--out would replace the corpus's own {out}. Name a .qpk file.")
    with progress() as report:
        from quietpick.server import build as steps

        if cluster:
            from quietpick.server.execution.cluster.connection import (
                check_distributable,
                cluster_pool,
            )

            machine.check_unlimited()
            check_distributable(method)
        with cluster_pool(cluster, report) if cluster else machine.pool(report) as pool:
            corpus, listed = steps.load(pool, ratings, items, reading)
            privacy = None if public_data else Privacy(noise_secret(keys_folder(keys)))
            built = steps.build(pool, corpus, listed, method, privacy, out, credit)

    facts = _facts(built.release, out)
    dropped = f"{built.duplicates:,} duplicate and {built.empty:,} empty rows"
    read = {"People": f"{built.people:,}", corpus.feedback.capitalize(): f"{built.ratings:,}"}
    print_fields({"Release": str(out), **read, "Dropped": dropped, **_fields(facts)})
    if listed and listed.keys().isdisjoint(corpus.ids):
        print_text(
            "Warning: no rated item is in the catalogue. Check that their ids are written alike."
        )
    if privacy and (built.people < _FEW_PEOPLE or not facts["affinity_weights"]):
        print_text(
            f"Note: with {built.people:,} people, the cost of protection is high: a tenth of "
            "NDCG@10 or more. `audit` measures it. If the ratings are public, add --public-data."
        )
    elif not facts["affinity_weights"]:
        print_text("Warning: no pair of items has enough co-raters. Try a lower --min-raters.")


def inspect(
    file: Annotated[Path, typer.Argument(metavar="FILE.qpk")], as_json: Json = False
) -> None:
    """Verify a release, and show what it holds.

    Example:
      quietpick-server inspect films.qpk
    """
    release = read_release(file)
    facts = _facts(release, file)
    if as_json:
        return print(json.dumps(facts, indent=1))
    settings = ", ".join(f"{name} {value:.4g}" for name, value in facts["settings"].items())
    more = {"Built": facts["built"], "Settings": settings, "Digest": release.digest}
    print_fields({"Release": str(file), **_fields(facts), **more})


def _facts(release: Release, path: Path) -> dict[str, Any]:
    model = release.model
    return asdict(release.about) | {
        "built": time.strftime("%Y-%m-%d", time.gmtime(release.about.built)),
        "digest": release.digest,
        "bytes": path.stat().st_size,
        "items": len(release.catalogue),
        "items_over_floor": int((model.popularity > 0).sum()),
        "layers": 1 if model.affinity is model.taste else 2,
        "taste_weights": len(model.taste.weights),
        "affinity_weights": len(model.affinity.weights),
        "feedback": model.feedback,
        "scale": vars(model.scale),
        "settings": vars(model.settings),
    }


def _fields(facts: dict[str, Any]) -> dict[str, str]:
    weights = f"{facts['taste_weights']:,}"
    if facts["layers"] == 2:
        weights += f" of taste and {facts['affinity_weights']:,} of affinity"
    rated = facts["feedback"] == "ratings"
    return {
        "Items": f"{facts['items']:,}, of which {facts['items_over_floor']:,} have enough raters",
        "Weights": weights,
        "Size": f"{facts['bytes'] / 1e6:,.2f} MB",
        "Method": facts["method"],
        "Scale": "{low:g} to {high:g}".format(**facts["scale"])
        if rated
        else "none, so no rating is predicted",
        "Protection": "noise hides the contributors"
        if facts["protected"]
        else "none (public data)",
        "Credit": " ".join(facts["credit"].split()),
    }
