import subprocess
import sys
from contextlib import suppress
from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from quietpick.shared.errors import ChoiceNeeded
from quietpick.shared.text.dates import DateError, DateOrder, dates_by_line, parse_dates


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%d.%m.%Y",
        "%d/%m/%y",
        "%d-%b-%y",
        "%B %d, %Y",
        "%a %b %d 00:00:00 %Y",
        "%Y%m%d",
        "%Y-%m-%dT02:00:00+02:00",
    ],
)
@given(day=st.dates(date(1971, 1, 1), date(2060, 1, 1)))
def test_dates_in_any_usual_spelling(form, day):
    text = day.strftime(form)
    assert parse_dates([text], DateOrder.DAY_FIRST) == {
        text: datetime(*day.timetuple()[:3], tzinfo=UTC).timestamp()
    }


def test_a_column_settles_whether_the_day_comes_first():
    assert parse_dates(["1/2/1970", "1/13/1970"])["1/2/1970"] == 86400
    assert parse_dates(["1/2/1970", "13/1/1970"])["1/2/1970"] == 31 * 86400
    for column in (["1/2/1970"], ["13/1/1970", "1/13/1970"], ["yesterday"]):
        with pytest.raises(DateError):
            parse_dates(column)


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("20190315", "2019-03-15"),
        ("43539", "2019-03-15"),
        ("43539,75", "2019-03-15 18:00"),
        ("20190315233000", "2019-03-15 23:30"),
        ("1552608000000", "2019-03-15"),
        ("1,552,608,000", "2019-03-15"),
        ("15 March 2019 23:30 -0800", "2019-03-16 07:30"),
        ("Fri Mar 15 23:30:00 +0100 2019", "2019-03-15 22:30"),
        ("Fri Mar 15 2019 23:30:00 GMT-0800 (Pacific Standard Time)", "2019-03-16 07:30"),
        ("2019-03-15 10:00:00 UTC", "2019-03-15 10:00"),
        ("Mar 14 2020, 20:15", "2020-03-14 20:15"),
        ("Sept. 3rd, 2019 at 12:05 a.m.", "2019-09-03 00:05"),
        ("03-24-2021 10:00:00", "2021-03-24 10:00"),
        ("2019年3月15日", "2019-03-15"),
        ("2019", "2019-01-01"),
        *((text, "2021-06-01") for text in ("2021/06", "2021-06", "6/2021", "June 2021")),
    ],
)
def test_known_dates(text, moment):
    assert (
        parse_dates([text])[text] == datetime.fromisoformat(moment).replace(tzinfo=UTC).timestamp()
    )


@pytest.mark.parametrize(
    "text",
    ["March", "Mar-19", "15 March", "3 März 2019", "2019-13-01", "20191345", "5", "10:30", "4/5"],
)
def test_nothing_is_filled_in_or_swapped(text):
    with pytest.raises(DateError):
        parse_dates([text], DateOrder.DAY_FIRST)


def test_full_stops_mean_day_first_unless_the_user_says_otherwise():
    assert parse_dates(["2.1.1970"]) == {"2.1.1970": 86400}
    assert parse_dates(["1.2.1970"], DateOrder.MONTH_FIRST) == {"1.2.1970": 86400}


def test_an_ambiguous_column_needs_a_choice():
    with pytest.raises(ChoiceNeeded, match="mine, line 3: the date '1/2/2020'") as caught:
        dates_by_line("mine", {2: "1/1/2020", 3: "1/2/2020"}, None)
    assert (caught.value.choice, caught.value.values) == ("dates", ("dmy", "mdy"))


@given(st.text("0123456789 /-.:+,TZMarpm²", max_size=24))
def test_any_text_is_a_date_or_a_date_error(text):
    with suppress(DateError):
        assert -7e10 < parse_dates([text])[text] < 3e11


def test_dates_without_words_need_no_library():
    program = (
        "import sys; from quietpick.shared.text.dates import parse_dates;"
        "parse_dates(['2019-03-15T10:00Z', '2019/03/15', '43539']);"
        "print('dateutil' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program]).strip() == b"False"
