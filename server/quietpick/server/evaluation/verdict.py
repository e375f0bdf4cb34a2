"""What a study means for an operator, in plain words.

Advice names a setting in braces, as a `SettingError` does, for the front end to write its own way.
"""

import math

from quietpick.server.evaluation.evaluate import Result
from quietpick.server.evaluation.future import CUTS
from quietpick.server.evaluation.study import Study
from quietpick.server.evaluation.unrated import TITLES as UNRATED_TITLES
from quietpick.server.evaluation.unrated import unrated_verdict

CLEAR_LEAD = 1.2
"""A smaller lead over the most rated items is one that users would hardly notice."""
FEW_ITEMS = 300
"""A keen user has had most of so many famous items, so a release of fewer soon runs out."""
FEW_LINKED = 0.1
"""If ratings link a smaller share of the catalogue, most titles get nothing from the corpus."""


def verdict(study: Study) -> list[str]:
    """Say whether the corpus is enough, how it does against trending, and what protection costs."""
    tables = {
        protocol: {result.method: result for result in results}
        for protocol, results in study.by_protocol().items()
        if protocol not in UNRATED_TITLES
    }
    name = str(study.plan.methods[0])
    first = next(
        (table for table in tables.values() if name in table and "popularity" in table), None
    )
    sentences = [_enough(study, first[name], first["popularity"])] if first else []
    sentences += [_coverage(study)] if study.items else []
    if future := tables.get("future"):
        sentences.append(_ahead(future[name], future["trending"], future["popularity"]))
    elif "latest" in tables and study.cut:
        sentences.append("Its dates are too few to compare it with a list of what is trending.")
    elif "latest" in tables:
        sentences.append("To compare it with a list of what is trending, add {protocol} future.")
    return [*sentences, *unrated_verdict(study.results, name), _protection(study)]


def method_note(study: Study) -> str:
    """Say who was built from, and how."""
    evaluation, notes = study.evaluation, []
    if evaluation.cases:
        held, built = len(evaluation.held), evaluation.census.people
        notes.append(f"{held:,} people were held out, and {built:,} built from.")
    if "future" in study.by_protocol():
        notes.append(
            f"The cuts in time fall after {CUTS[0]:.0%} to {CUTS[-1]:.0%} of the ratings, and "
            "trending has the half-life that does best on them."
        )
    return " ".join(notes)


def _enough(study: Study, ours: Result, popular: Result) -> str:
    how = "with protection" if study.plan.privacy else "as public data"
    if not ours.ndcg or not popular.ndcg:
        return f"This corpus is too small to judge {how}: too few hidden likes were found."
    times = f"its picks score {ours.ndcg / popular.ndcg:.2f} times a list of the most rated items"
    rated = len(study.evaluation.corpus.ids)
    if study.plan.privacy and 0 < study.items < min(FEW_ITEMS, rated / 2):
        return (
            f"This corpus is not enough {how}: {times}, but the release can name only "
            f"{study.items:,} of its {rated:,} items. If the catalogue does not depend on the "
            "ratings, add {public_catalogue}."
        )
    if ours.ndcg < CLEAR_LEAD * popular.ndcg:
        return f"This corpus is not enough for personal picks {how}: {times}. It needs more people."
    if not _differ(ours, popular):
        return f"This corpus may be enough {how}: {times}, but too few were judged to be sure."
    if study.linked < FEW_LINKED * study.items:
        return f"This corpus is enough only for its best-known titles {how}: {times}."
    return f"This corpus is enough for personal picks {how}: {times}."


def _coverage(study: Study) -> str:
    share = study.linked / study.items
    rest = " The rest can be placed only by the catalogue's details." * (share < 1)
    return (
        f"Of the release's {study.items:,} titles, {study.linked:,} ({share:.0%}) have a neighbour "
        f"from ratings.{rest}"
    )


def _ahead(ours: Result, trending: Result, popular: Result) -> str:
    if not trending.ndcg or not popular.ndcg:
        return "Too few people go on rating after a cut in time to compare with a trending list."
    place = "ahead" if ours.ndcg > trending.ndcg else "behind"
    doubt = "" if _differ(ours, trending) else " The gap to trending is within the margin of error."
    return (
        f"At foretelling what people like next, they are {place}: they score "
        f"{ours.ndcg / trending.ndcg:.2f} times a list of what was liked lately, and "
        f"{ours.ndcg / popular.ndcg:.2f} times the most rated. "
        f"Two people share {ours.scores.overlap:.0%} of a top ten.{doubt}"
    )


def _protection(study: Study) -> str:
    public, protected = map(study.protection.get, ("public data", "protected"))
    if not public:
        how = "with protection" if study.plan.privacy else "without protection"
        advice = "leave out {protocol}" if study.plan.protocols else "add {report} FILE.html"
        able = not study.plan.methods[0].similarity.between_people
        return f"These figures are {how}." + f" To see what it costs, {advice}." * able
    if not protected:
        return "With protection, this corpus and method give no release."
    verb = "costs" if study.plan.privacy else "would cost"
    cost = f"{1 - protected.ndcg / public.ndcg:.0%}" if protected.ndcg < public.ndcg else "nothing"
    return (
        f"Protection {verb} {cost} here: NDCG@10 is "
        f"{protected.ndcg:.3f} with it, and {public.ndcg:.3f} as public data."
    )


def _differ(one: Result, other: Result) -> bool:
    """Whether two scores are further apart than chance would put them."""
    estimates = (one.scores.ndcg, other.scores.ndcg)
    margin = math.hypot(*(estimate.high - estimate.value for estimate in estimates if estimate))
    return abs(one.ndcg - other.ndcg) > margin
