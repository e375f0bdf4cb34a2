"""The column names of a table that no service wrote."""

from quietpick.client.formats.services.record import Service, roles

PLAIN = Service(
    "table",
    "a plain table",
    (),
    roles(
        title="title, movie title, film title, book title, film name, movie name, book name, film, "
        "movie, book, name, titel, titre, titulo, título, titolo",
        other_title="original title",
        year="year, release year, original publication year, year released, publication year, "
        "release date, released, jahr, année, annee, año, anno, ano, jaar",
        author="author, authors, artist, autor, auteur, autore",
        more_authors="additional authors",
        directors="director, directors, directed by",
        genres="genres, genre",
        imdb="imdb id, imdb, tconst, imdb url, imdb link",
        tmdb="tmdb id, tmdb",
        goodreads="goodreads id, goodreads book id",
        isbn="isbn, isbn uid, isbn10",
        isbn13="isbn13",
        item_id="item id, movie id, book id, item",
        rating="your rating, you rated, my rating, my score, your score, user rating, star rating, "
        "rating, score, stars, bewertung, voto",
        date="date rated, rated at, watched date, date read, last date read, date watched, "
        "watched at, watched, read",
        added="date, created, date added, timestamp, datum",
        type="title type, media type, type",
        status="status, read status, watch status, shelf, watched, seen, read",
        person="user id, profile name, profile",
    ),
    hand_made=True,
)
"""Any other table. Of each role's names, the first that the table has is the one column used."""
