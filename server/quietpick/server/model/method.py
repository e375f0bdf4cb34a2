"""What an operator can choose: which method is fitted to a corpus."""

from dataclasses import dataclass, fields, replace

from quietpick.server.model.classic.formulas import FACTORS, VOTING, SimilarityFormula
from quietpick.server.model.classic.similarities import (
    ANY_METHOD,
    DEFAULT,
    SIMILARITIES,
    Similarity,
)
from quietpick.shared.errors import SettingError, UserError
from quietpick.shared.text.tables import parse_number

ALL = 2**31 - 1
"""The number of neighbours that stands for all of them."""
_PROTECTED_REFINEMENTS = ANY_METHOD | {"penalty", "head"}
_LARGEST_NUMBER = 1e9


@dataclass(frozen=True)
class Method:
    """A similarity and its refinements. None leaves a setting to the similarity or the corpus."""

    similarity: Similarity = DEFAULT
    neighbours: int | None = None
    threshold: float = 0.0
    negative: bool = False
    shrinkage: float | None = None
    default_voting: bool = False
    extremes: bool = False
    inverse_frequency: bool = False
    spearman: bool = False
    components: int | None = None
    penalty: float | None = None
    head: int | None = None
    min_raters: int | None = None

    def __post_init__(self) -> None:
        allowed = self.similarity.refinements
        if self.inverse_frequency:
            allowed -= {"default_voting"}
        if name := self._beyond(allowed):
            raise SettingError(
                f"The method {self} cannot use {name}.",
                "Leave that out, or choose another {similarity}; docs/methods.md lists what goes "
                "with what.",
            )
        if not all(
            0 <= (number or 0) < _LARGEST_NUMBER
            for number in (self.threshold, self.shrinkage, self.penalty)
        ):
            raise UserError("A threshold, shrinkage or penalty must be a number from 0 up.")

    @property
    def formula(self) -> SimilarityFormula:
        if self.components:
            return FACTORS
        return VOTING if self.default_voting else self.similarity.formula

    def _refinements(self) -> dict[str, float]:
        """Return the settings that are not left as they were."""
        given = {
            field: getattr(self, field.name) for field in fields(self) if field.name != "similarity"
        }
        return {field.name: value for field, value in given.items() if value != field.default}

    def _beyond(self, allowed: frozenset[str]) -> str:
        """Name a refinement that is on and not `allowed`, as it is typed."""
        used = (name for name, value in self._refinements().items() if value)
        return next((name for name in used if name not in allowed), "").replace("_", "-")

    @property
    def protectable(self) -> bool:
        return self.similarity.enthusiasm is not None and not self._beyond(_PROTECTED_REFINEMENTS)

    def check_protectable(self) -> None:
        if not self.protectable:
            able = [name for name, kind in SIMILARITIES.items() if kind.enthusiasm is not None]
            raise SettingError(
                f"The method {self} does not follow from the noisy sums that a protected build "
                "may use.",
                f"Choose one of {', '.join(able)}, without {{shrinkage}}, {{extremes}} or "
                "{inverse_frequency}; or add {public_data} if the ratings are public.",
            )

    def check_distributable(self) -> None:
        if self.formula is FACTORS:
            raise SettingError(
                f"{self.similarity} cannot be built on a cluster: each of its steps gathers a "
                "vector for every person in one process.",
                "Build it without {cluster}, or choose another {similarity}.",
            )

    def check_publishable(self) -> None:
        if self.similarity.between_people:
            raise SettingError(
                f"{self.similarity} compares the user with other people, so it needs their "
                "ratings, and a release holds none.",
                f"Try it with `evaluate {{compare}} {self}`, or choose another {{similarity}}.",
            )

    def check_feedback(self, feedback: str) -> None:
        if feedback == "events" and not self.similarity.suits_events:
            able = [name for name, kind in SIMILARITIES.items() if kind.suits_events]
            raise UserError(
                f"{self.similarity} compares how ratings differ, and this corpus has no ratings. "
                f"Use one of {', '.join(able)}."
            )

    def __str__(self) -> str:
        """Spell the method as `parse` reads it."""
        words = [self.similarity.name]
        for name, value in self._refinements().items():
            spelt = "all" if value == ALL else f"{value:g}"
            words.append(name if value is True else f"{name}={spelt}")
        return "+".join(words).replace("_", "-")

    @classmethod
    def parse(cls, text: str) -> "Method":
        """Read a method such as `pearson+negative+neighbours=20`."""
        kind, *words = text.strip().lower().split("+")
        if kind not in SIMILARITIES:
            raise UserError(f"{kind!r} is not a method. Choose from: {', '.join(SIMILARITIES)}.")
        method = cls(SIMILARITIES[kind])
        for word in words:
            name, _, value = word.replace("-", "_").partition("=")
            number = ALL if (name, value) == ("neighbours", "all") else parse_number(value)
            setting: object
            if name in ("negative", "default_voting", "extremes", "inverse_frequency", "spearman"):
                setting = None if value else True
            elif name in ("neighbours", "components", "head", "min_raters"):
                setting = int(number) if number and 1 <= number <= ALL and number % 1 == 0 else None
            else:
                setting = number if name in ("threshold", "shrinkage", "penalty") else None
            if setting is None:
                raise UserError(
                    f"{word!r} is not a refinement with a usable value. Write it like negative, "
                    "neighbours=20 or neighbours=all; docs/methods.md lists them."
                )
            method = replace(method, **{name: setting})  # type: ignore[arg-type]
        return method
