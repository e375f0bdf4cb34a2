"""Times are read as the client reads them, and alike in every part of a file."""

import pytest

from quietpick.shared.errors import ChoiceNeeded, UserError
from quietpick.shared.text.dates import parse_dates
from tests.server.corpus.reading import rows
from tests.support import write

SIZES = pytest.mark.parametrize("part_bytes", [2**23, 16])
MARCH_15 = 1552608000


def times(*texts, **options):
    lines = [f"ann;i{number};4;{text}\n" for number, text in enumerate(texts)]
    corpus = write("r.csv", "".join(["user;item;rating;date\n", *lines]))
    return [time for _, _, time in rows(corpus, **options)]


@pytest.mark.parametrize(
    "text",
    [
        *("20190315", "43539", "43539.0", "20190315000000", "1552608000", "1552608000000"),
        *("2019-03-15", "2019-03-15T00:00:00Z", "2019-03-15 01:00:00+01:00", "15.03.2019"),
        "14 March 2019 16:00 -0800",
    ],
)
@pytest.mark.parametrize("protected", [False, True])
def test_the_server_and_the_client_agree(text, protected):
    assert times(text, "", protected=protected) == [MARCH_15, 0]
    assert parse_dates([text]) == {text: MARCH_15}


def test_a_short_year_with_a_clock_is_not_iso():
    assert times("15-03-19 00:00:00") == [MARCH_15]


@SIZES
def test_one_row_settles_the_order_for_the_whole_file(part_bytes):
    assert times("3/1/2019", "3/15/2019", part_bytes=part_bytes) == [
        MARCH_15 - 14 * 86400,
        MARCH_15,
    ]
    with pytest.raises(ChoiceNeeded, match="line 3: the date '3/1/2019'"):
        times("1/1/2019", "3/1/2019", part_bytes=part_bytes)
    with pytest.raises(UserError, match="line 3: the date '15/3/2019' cannot be read like"):
        times("3/15/2019", "15/3/2019", part_bytes=part_bytes)


@SIZES
def test_counters_keep_their_order(part_bytes):
    assert times(5, 2019, 43539, 200000, part_bytes=part_bytes) == [5, 2019, 43539, 200000]


@SIZES
def test_under_protection_no_row_changes_how_another_is_read(part_bytes):
    assert times(43539, 5, protected=True, part_bytes=part_bytes) == [MARCH_15, 5]
