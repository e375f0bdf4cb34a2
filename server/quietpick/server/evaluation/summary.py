"""An evaluation's results in words and cells, for the terminal and the report alike."""

from quietpick.server.evaluation.evaluate import Result
from quietpick.server.evaluation.metrics import CANON, Estimate
from quietpick.server.evaluation.people import NEW_USER_SIZES
from quietpick.server.evaluation.unrated import TITLES as UNRATED_TITLES

HEADS = ("Method", ">RMSE", ">MAE", ">NDCG@10", ">Recall@10", ">Cover", ">Pop.")
LIST_HEADS = ("Picks", ">NDCG@10", ">Kept", f">Top {CANON}", ">Shared")
TITLES = {
    "random": "A random fifth of each person's ratings hidden",
    "future": "Everyone cut at one moment, and their next ten ratings hidden",
    "latest": "The latest fifth of each person's ratings hidden",
    **{f"new-{size}": f"New users with {size} known" for size in NEW_USER_SIZES},
    **UNRATED_TITLES,
}
NOTE = (
    "\u00b1 spans 95% across people. Cover is the share of items that were ever picked. "
    "Pop. is the picks' popularity over that of what people really liked: 1 is no bias."
)
SAMPLE_TITLE = "Similar titles to judge by eye, from famous ones to ordinary ones"
SAMPLE_HEADS = ("For a fan of", "The most similar are")
LIST_TITLE = "What changes the list"
LIST_NOTE = (
    f"Kept is the share of the first row's NDCG@10. Top {CANON} is the share of picks among the "
    f"{CANON} most rated items. Shared is how much of a top ten two people have in common."
)


def sample_rows(samples: dict[str, list[str]]) -> list[list[str]]:
    """Return the cells under SAMPLE_HEADS."""
    return [[title, "; ".join(alike) or "(none is known)"] for title, alike in samples.items()]


def list_rows(variations: list[Result]) -> list[list[str]]:
    """Return the cells under LIST_HEADS. The others are held against the first."""
    return [
        [
            result.method,
            f"{result.ndcg:.3f}",
            f"{result.ndcg / variations[0].ndcg:.0%}" if variations[0].ndcg else "-",
            f"{result.scores.canon:.0%}",
            f"{result.scores.overlap:.0%}",
        ]
        for result in variations
    ]


def row_of(result: Result) -> list[str]:
    def cell(estimate: Estimate | None) -> str:
        if estimate is None:
            return "-"
        return f"{estimate.value:.3f}\u00b1{estimate.high - estimate.value:.3f}".replace(
            "\u00b10.", "\u00b1."
        )

    scores = result.scores
    bias = f"{scores.popularity_bias.value:.1f}" if scores.popularity_bias else "-"
    estimates = (scores.rmse, scores.mae, scores.ndcg, scores.recall)
    return [result.method, *map(cell, estimates), f"{scores.coverage:.1%}", bias]
