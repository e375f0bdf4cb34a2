"""What an operator can choose: which method is fitted to a corpus."""

from dataclasses import dataclass, replace
from enum import StrEnum

from quietpick.shared.errors import UserError
from quietpick.shared.text.tables import parse_number

ALL = 2**31 - 1
"""The number of neighbours that stands for all of them."""


class Similarity(StrEnum):
    DEFAULT = "default"
    COSINE = "cosine"
    ITEM_CENTRED = "item-centred"
    PERSON_CENTRED = "person-centred"
    PEARSON = "pearson"
    SPEARMAN = "spearman"
    COOCCURRENCE = "cooccurrence"
    RIDGE = "ridge"
    PCA = "pca"
    GROUPLENS = "grouplens"
    GROUPLENS_CORATED = "grouplens-corated"
    USER_COSINE = "user-cosine"
    BELIEF = "belief"

    @property
    def between_people(self) -> bool:
        return self in (self.GROUPLENS, self.GROUPLENS_CORATED, self.USER_COSINE, self.BELIEF)

    @property
    def correlates(self) -> bool:
        """Whether it is a correlation over co-raters."""
        return self in (
            self.PEARSON,
            self.SPEARMAN,
            self.GROUPLENS,
            self.GROUPLENS_CORATED,
            self.BELIEF,
        )

    @property
    def learns(self) -> bool:
        return self in (self.DEFAULT, self.RIDGE)

    @property
    def suits_events(self) -> bool:
        return self.learns or self in (self.COSINE, self.COOCCURRENCE)


@dataclass(frozen=True)
class Method:
    """A similarity and its refinements. None leaves a setting to the similarity or the corpus."""

    similarity: Similarity = Similarity.DEFAULT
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
        kind = self.similarity
        reweighs = self.extremes or self.inverse_frequency
        misfits = {
            "default-voting": self.default_voting
            and (not kind.correlates or self.inverse_frequency),
            "extremes and inverse-frequency": reweighs and kind.learns,
            "extremes": self.extremes and kind is Similarity.COOCCURRENCE,
            "shrinkage": self.shrinkage and kind is Similarity.RIDGE,
            "spearman": self.spearman and not (kind.correlates and kind.between_people),
            "components": self.components
            and kind is not Similarity.PCA
            and not kind.between_people,
            "penalty and head": (self.penalty or self.head) and not kind.learns,
        }
        for name in (name for name, misfit in misfits.items() if misfit):
            raise UserError(
                f"The method {self} cannot use {name}. Leave that out, or choose another "
                "--similarity; docs/methods.md lists what goes with what."
            )
        if not all(
            0 <= (number or 0) < 1e9 for number in (self.threshold, self.shrinkage, self.penalty)
        ):
            raise UserError("A threshold, shrinkage or penalty must be a number from 0 up.")

    def check_publishable(self) -> None:
        if self.similarity.between_people:
            raise UserError(
                f"{self.similarity} compares the user with other people, so it needs their "
                f"ratings, and a release holds none. Try it with `evaluate --compare {self}`, "
                "and build with another --similarity."
            )

    def check_feedback(self, feedback: str) -> None:
        if feedback == "events" and not self.similarity.suits_events:
            raise UserError(
                f"{self.similarity} compares how ratings differ, and this corpus has no ratings. "
                "Use the default, ridge, cosine or cooccurrence."
            )

    def __str__(self) -> str:
        """Spell the method as `parse` reads it."""
        words = [self.similarity.value]
        for name, value in list(vars(self).items())[1:]:
            if value is True:
                words.append(name)
            elif value != getattr(Method, name):
                words.append(f"{name}={'all' if value == ALL else f'{value:g}'}")
        return "+".join(words).replace("_", "-")

    @classmethod
    def parse(cls, text: str) -> "Method":
        """Read a method such as `pearson+negative+neighbours=20`."""
        kind, *words = text.strip().lower().split("+")
        if kind not in list(Similarity):
            raise UserError(f"{kind!r} is not a method. Choose from: {', '.join(Similarity)}.")
        method = cls(Similarity(kind))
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
