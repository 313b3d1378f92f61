import pytest

from streams.reading.rejections import UnusableError
from streams.reading.settings import ReadingSettings
from streams.reading.times.seconds import seconds_of
from tests.streams.reading.verdicts import TIME, events


@pytest.mark.parametrize(
    "spelling",
    [
        TIME, TIME + 0.9, TIME * 10**3 + 999, TIME * 10**6, TIME * 10**9 + 999_999_999,
        "1700000000", " 1700000000000 ", "1700000000,5", "1,700,000,000", "1.700000000E+09",
        "2023-11-14T22:13:20Z", "2023-11-14 22:13:20", "2023-11-15T06:13:20.12345678+08:00",
        "20231114T221320Z", 20231114221320, "20231114221320", 20231114221320999, "20231114221320999999",
        "Tue Nov 14 22:13:20 +0000 2023", "Tue, 14 Nov 2023 22:13:20 GMT", "2023-11-14 22:13:20 UTC",
        "Tue Nov 14 2023 23:13:20 GMT+0100 (Central European Standard Time)",
        "11/14/2023 10:13:20 PM", "11/14/23 22:13:20", "14.11.2023 22:13:20", "2023/11/14 22:13:20",
        "14-Nov-2023 22:13:20", "November 14, 2023 10:13:20 pm",
        "Nov 14, 2023 10:13:20 p.m.", "14 Nov 2023 17:13:20.5 -05:00", "22:13:20 14 Nov 2023",
    ],
)  # fmt: skip
def test_every_spelling_gives_the_same_second(spelling):
    assert seconds_of(spelling, ReadingSettings()) == TIME


@pytest.mark.parametrize(
    ("spelling", "options", "expected"),
    [
        ("01/02/2024", {"date_order": "dmy"}, "2024-02-01"),
        ("01/02/2024", {"date_order": "mdy"}, "2024-01-02"),
        ("2024/01/02", {"date_order": "dmy"}, "2024-01-02"),
        ("24/01/02 12:05 AM", {"date_order": "ymd"}, "2024-01-02T00:05"),
        ("2024-07-01 12:00", {"timezone": "Europe/Paris"}, "2024-07-01T10:00"),
        (45244.92592592592, {"time_unit": "spreadsheet"}, TIME),
        (5000, {"time_unit": "ms"}, 5),
        (20231114, {"date_order": "ymd"}, "2023-11-14"),
        ("14112023", {"date_order": "dmy"}, "2023-11-14"),
        ("01022024", {"date_order": "mdy"}, "2024-01-02"),
        (20231114, {"time_unit": "s"}, "1970-08-23T03:45:14"),
        (202311142213, {"timezone": "Europe/Paris"}, "2023-11-14T21:13"),
    ],
)
def test_options_settle_what_a_time_does_not_say(spelling, options, expected):
    assert seconds_of(spelling, ReadingSettings(**options)) == seconds_of(expected, ReadingSettings())


def test_the_advised_option_works_on_terecs_own_topic_too():
    own = [{"user": "ann", "item": "a", "time": time} for time in (20231114, TIME * 1000)]
    assert [time for *_, time in events(*own, actions=True, time_unit="s")] == [20231114, TIME]


@pytest.mark.parametrize("count", [0, 1, 2, 3, 45_244, 231_114, 1_112_023, 20_231_131, 99_999_999])
def test_small_numbers_that_are_no_date_are_seconds(count):
    assert seconds_of(count, ReadingSettings()) == count


@pytest.mark.parametrize(
    ("spelling", "options", "advice"),
    [
        ("01/02/2024", {}, "--date-order"),
        ("14/11/23", {}, "--date-order"),
        ("02/13/2024", {"date_order": "dmy"}, "no date in the order dmy"),
        (20231114, {}, "--date-order ymd or with --time-unit s"),
        (20231114.0, {}, "could be a date"),
        ("20231114", {"date_order": "dmy"}, "could be a date"),
        (11122023, {}, "--date-order dmy or mdy"),
        ("22:13:20", {}, "whole dates"),
        ("Nov 14", {}, "whole dates"),
        ("2023-11-14 22:13:20 CST", {}, "offset"),
        ("1.7E+09", {}, "spreadsheet"),
        ("2023-02-30", {}, "not a time"),
        (True, {}, "not a time"),
        (10**30, {}, "after the year"),
    ],
)
def test_nothing_is_guessed(spelling, options, advice):
    with pytest.raises(UnusableError, match=advice):
        seconds_of(spelling, ReadingSettings(**options))
