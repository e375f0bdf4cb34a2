"""What a card shows of an item."""

from collections.abc import Sequence
from typing import NamedTuple

from quietpick.client import Item, Pick, wording
from quietpick.client.results import Marks
from quietpick.client.web.visit import Visit


class Card(NamedTuple):
    item: Item
    marks: Marks
    predicted: float | None = None
    grounds: str = ""


def of_items(visit: Visit, items: Sequence[Item]) -> list[Card]:
    return list(map(Card, items, visit.library.marks([item.item_id for item in items])))


def of_picks(visit: Visit, picks: Sequence[Pick]) -> list[Card]:
    cards = of_items(visit, [visit.library.item(pick.item_id) for pick in picks])
    books = visit.books
    return [
        card._replace(predicted=pick.predicted, grounds=wording.grounds(pick, books))
        for card, pick in zip(cards, picks, strict=True)
    ]


def of_alike(visit: Visit, picks: Sequence[Pick]) -> list[Card]:
    """The predictions of `similar` are for any fan of an item, so the user's own replace them."""
    items = [visit.library.item(pick.item_id) for pick in picks if pick.because]
    return with_predictions(visit, of_items(visit, items))


def with_predictions(visit: Visit, cards: Sequence[Card]) -> list[Card]:
    if not cards or not visit.library.release.predicts:
        return list(cards)
    predictions = visit.library.predict([card.item.item_id for card in cards])
    return [
        card._replace(predicted=prediction.predicted)
        for card, prediction in zip(cards, predictions, strict=True)
    ]
