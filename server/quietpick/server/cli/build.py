"""Commands that make a release, and show what one holds."""

import json
import time
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from quietpick.server.cli.extend import DetailsPath, print_join
from quietpick.server.cli.options import BY_DEFAULT, JsonOption, Machine, grouped
from quietpick.server.cli.protection import explain_protection
from quietpick.server.cli.reading_options import DatasetName, OptionalRatings, credit_for
from quietpick.server.corpus import datasets
from quietpick.server.corpus.files import check_output, check_replaceable
from quietpick.server.corpus.reading import CorpusOptions
from quietpick.server.model.method import Method
from quietpick.server.privacy.settings import Privacy
from quietpick.shared.errors import UserError
from quietpick.shared.files import check_writable
from quietpick.shared.release.file import Release, read_release
from quietpick.shared.release.model import Knowledge
from quietpick.shared.terminal.render import print_fields, print_text, progress


@grouped
def build(
    out: Annotated[Path, typer.Option(metavar="FILE.qpk", help="The release to write.")],
    reading: CorpusOptions,
    method: Method,
    machine: Machine,
    privacy: Privacy | None,
    ratings: OptionalRatings = None,
    dataset: DatasetName = "",
    items: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The catalogue of titles.")
    ] = None,
    details: DetailsPath = None,
    credit: Annotated[
        str, typer.Option(help="The data's source and terms, for users to see.")
    ] = "",
    cluster: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Build on this Dask scheduler.")
    ] = "",
) -> None:
    """Turn ratings into a release.

    Examples:
      quietpick-server build --dataset ml-32m --out films.qpk
      quietpick-server build ratings.csv --items titles.csv --out ours.qpk
    """
    credit = credit_for(ratings, dataset, credit)
    if dataset and privacy is BY_DEFAULT:
        privacy = None
    method.check_publishable()
    if privacy:
        method.check_protectable()
    check_writable(out)
    check_output(out, ratings, items, details)
    check_replaceable(out)
    with progress() as report:
        from quietpick.server import build as steps

        ratings = ratings or datasets.fetch(dataset, report)
        if cluster:
            from quietpick.server.execution.cluster.connection import cluster_pool

            machine.check_unlimited()
            method.check_distributable()
        with cluster_pool(cluster, report) if cluster else machine.pool(report) as pool:
            corpus, listed = steps.load(pool, ratings, items, reading, privacy is not None)
            if privacy and privacy.public_catalogue and not listed and not details:
                raise UserError("--public-catalogue needs a catalogue. Name one with --items.")
            built = steps.build(pool, corpus, listed, method, privacy, out, credit, details)

    release = built.release
    facts = _facts(release, out)
    read = {"People": f"{built.people:,}", corpus.feedback.capitalize(): f"{built.ratings:,}"}
    print_fields({"Release": str(out), **read, **corpus.account(), **_fields(release, facts)})
    if built.extended:
        print_join(built.extended)
    if listed and listed.keys().isdisjoint(corpus.ids):
        print_text(
            "Warning: no rated item is in the catalogue. Check that their ids are written alike, "
            "or name the catalogue's column of them with --catalogue-id-column."
        )
    if privacy:
        for paragraph in explain_protection(built, privacy, corpus, len(listed)):
            print()
            print_text(paragraph)
    elif not facts["affinity_weights"]:
        print_text("Warning: no pair of items has enough co-raters. Try a lower --min-raters.")


def inspect(
    file: Annotated[Path, typer.Argument(metavar="FILE.qpk")], as_json: JsonOption = False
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
    print_fields({"Release": str(file), **_fields(release, facts), **more})


def _facts(release: Release, path: Path) -> dict[str, Any]:
    model = release.model
    return asdict(release.about) | {
        "built": time.strftime("%Y-%m-%d", time.gmtime(release.about.built)),
        "epsilon": release.about.guarantee.epsilon if release.about.guarantee else None,
        "digest": release.digest,
        "bytes": path.stat().st_size,
        "items": len(release.catalogue),
        "items_over_floor": int((model.knowledge >= Knowledge.THIN).sum()),
        "layers": len(model.layers),
        "taste_weights": len(model.taste.weights),
        "affinity_weights": len(model.affinity.weights),
        "details_weights": len(model.layers["details"].weights) if "details" in model.layers else 0,
        "feedback": model.feedback,
        "scale": vars(model.scale),
        "settings": vars(model.settings),
    }


def _fields(release: Release, facts: dict[str, Any]) -> dict[str, str]:
    layers = release.model.layers.items()
    weights = ", ".join(f"{len(layer.weights):,} of {name}" for name, layer in layers)
    rated = facts["feedback"] == "ratings"
    return {
        "Items": f"{facts['items']:,}, of which {facts['items_over_floor']:,} have enough raters",
        "Weights": weights,
        "Size": f"{facts['bytes'] / 1e6:,.2f} MB",
        "Method": facts["method"],
        "Scale": "{low:g} to {high:g}".format(**facts["scale"])
        if rated
        else "none, so no rating is predicted",
        "Protection": release.about.protection,
        "Credit": " ".join(facts["credit"].split()),
    }
