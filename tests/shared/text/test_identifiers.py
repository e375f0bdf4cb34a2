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
