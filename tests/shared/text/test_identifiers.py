from quietpick.shared.text import identifiers


def test_outside_ids_have_one_form():
    assert {
        identifiers.number_id(t)
        for t in ("tt0012345", "12345.0", "https://example.org/title/tt0012345/")
    } == {"12345"}
    assert {identifiers.isbn(t) for t in ('="0306406152"', "306406152", "978-0-306-40615-7")} == {
        "9780306406157"
    }
    assert {identifiers.isbn(t) for t in ('=""', "9.78030640616e+12", "0306406153")} == {""}


def test_a_year_is_found_in_a_date_and_a_day_is_not_taken_for_one():
    texts = ("1995", "1995.0", "(1995)", "1995-03-15", "15/03/1995", "01-Jan-1995", "19950315")
    assert {identifiers.year(text) for text in (*texts, "1995-1998", "May 3, 1995")} == {1995}
    assert {identifiers.year(text) for text in ("", "0", "01-Jan-95", "soon")} == {None}
    assert identifiers.year("-720.0") == -720
