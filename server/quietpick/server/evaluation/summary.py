"""An evaluation's results in words and cells, for the terminal and the report alike."""

from quietpick.server.evaluation.evaluate import Result
from quietpick.server.evaluation.metrics import Estimate
from quietpick.server.evaluation.people import NEW_USER_SIZES

HEADS = ("Method", ">RMSE", ">MAE", ">NDCG@10", ">Recall@10", ">Cover", ">Pop.")
TITLES = {
    "random": "A random fifth of each person's ratings hidden",
    "latest": "The latest fifth of each person's ratings hidden",
    **{f"new-{size}": f"New users with {size} known" for size in NEW_USER_SIZES},
}
NOTE = (
    "\u00b1 spans 95% across people. Cover is the share of items that were ever picked. "
    "Pop. is the picks' popularity over that of what people really liked: 1 is no bias."
)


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
