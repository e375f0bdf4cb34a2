"""The services for books."""

from quietpick.client.entries import Kind
from quietpick.client.formats.services import quirks
from quietpick.client.formats.services.record import EVERYTHING, HALF_STARS, STARS, Service, roles
from quietpick.shared.release.model import Scale
from quietpick.shared.titles.reference import Medium

BOOKS = (
    Service(
        "librarything",
        "LibraryThing",
        ("Primary Author, Collections", "Primary Author, Entry Date"),
        # Its Date is the edition's year, and its Book Id is the member's own copy.
        roles(title="Title", author="Primary Author", isbn="ISBN", rating="Rating")
        | roles(status="Collections", date="Date Read", added="Entry Date"),
        Medium.BOOK,
        HALF_STARS,
        zero_is_unrated=True,
        unrated=Kind.SEEN,
        complete=EVERYTHING,
        rating_dates=False,
        always_utf8=True,
        quirk=quirks.librarything,
    ),
    Service(
        "goodreads",
        "Goodreads",
        ("Exclusive Shelf", "Book Id, My Rating"),
        roles(goodreads="Book Id", title="Title", year="Original Publication Year")
        | roles(author="Author", more_authors="Additional Authors", isbn="ISBN", isbn13="ISBN13")
        | roles(rating="My Rating", status="Exclusive Shelf", date="Date Read")
        | roles(added="Date Added"),
        Medium.BOOK,
        STARS,
        zero_is_unrated=True,
        unrated=Kind.WATCHLIST,
        own_shelves=True,
        complete=EVERYTHING,
        rating_dates=False,
    ),
    Service(
        "storygraph",
        "StoryGraph",
        ("Read Status, Star Rating",),
        roles(title="Title", author="Authors, Author", isbn="ISBN/UID, ISBN", rating="Star Rating")
        | roles(status="Read Status", date="Last Date Read", added="Date Added"),
        Medium.BOOK,
        Scale(0, 5),
        zero_is_unrated=True,
        unrated=Kind.WATCHLIST,
        own_shelves=True,
        complete=EVERYTHING,
        rating_dates=False,
    ),
    Service(
        "bookwyrm",
        "BookWyrm",
        ("author_text, remote_id",),
        roles(title="title", author="author_text", isbn="isbn_10", isbn13="isbn_13")
        | roles(goodreads="goodreads_key", rating="rating", status="shelf")
        | roles(date="finish_date, stopped_date, start_date", added="shelf_date"),
        Medium.BOOK,
        HALF_STARS,
        zero_is_unrated=True,
        unrated=Kind.WATCHLIST,
        own_shelves=True,
        complete=EVERYTHING,
        rating_dates=False,
    ),
)
