import bz2
import gzip
import io
import json
import lzma
import zipfile
from datetime import UTC, datetime

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from streams.errors import UserError
from streams.reading.files import read_file
from streams.reading.kinds.json_files import json_chunks
from streams.reading.settings import FileSettings
from tests.running import terec
from tests.streams.reading.fuzz import TABLES, check_file
from tests.streams.reading.samples import tweet
from tests.streams.reading.verdicts import TIME
from tests.traffic import events_of

EVENTS = [("007", "café", TIME), ("NA", "null", TIME + 1), ("1234567890123456789", "0444778", TIME + 2)]
RECORDS = [dict(zip(("user", "item", "time"), event, strict=True)) for event in EVENTS]


def table(header="user,item,time", delimiter=",", end="\n", cell="{}"):
    return header + end + "".join(delimiter.join(map(cell.format, event)) + end for event in EVENTS)


def zipped(**members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name.replace("_", "."), content)
    return buffer.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def parquet(**columns):
    pq.write_table(pa.table(columns), buffer := io.BytesIO())
    return buffer.getvalue()


USERS, ITEMS, TIMES = zip(*EVENTS, strict=True)
SHEET = [["User", "Item", "Time"]] + [
    [*event[:2], datetime.fromtimestamp(event[2], UTC).replace(tzinfo=None)] for event in EVENTS
]
PARQUET = parquet(
    user=[{"id": user} for user in USERS],
    item=ITEMS,
    time=pa.array([at * 10**9 + 1 for at in TIMES], pa.timestamp("ns", "Asia/Tokyo")),
)
SAME_EVENTS = {
    "csv": table(),
    "tsv": table("userId\tmovieId\ttimestamp", "\t"),
    "semicolons": table("sep=;\r\nUser ID;Hashtag;CREATED_AT", ";", "\r\n", '"{}"'),
    "titles and blanks": table("Export, November\n\n,,\nuser,item,time", end="\n,,\n\n"),
    "padded": table("user | item | time", "|", "\r", " {} "),
    "joined": "\ufeffuser,item,time\n\ufeff" + table(),
    "unsorted": "user,item,time\n" + "\n".join(table().split("\n")[:0:-1]),
    "utf-16": table().encode("utf-16"),
    "jsonl": "\n\n".join(map(json.dumps, RECORDS)),
    "json": json.dumps(RECORDS),
    "indented json": json.dumps(RECORDS, indent=2),
    "wrapped json": json.dumps({"events": RECORDS}, indent=2),
    "jq": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "gzip": gzip.compress(table().encode()),
    "bzip2": bz2.compress(table().encode()),
    "xz": lzma.compress(table().encode()),
    "zstd": zstandard.compress(table().encode()),
    "zip": zipped(events_csv=table()),
    "movielens zip": zipped(movies_csv="movieId,title", ratings_csv=table()),
    "xlsx": workbook(notes=[["About"]], events=[["Title"], [], *SHEET]),
    "parquet": PARQUET,
    "gzipped parquet": gzip.compress(PARQUET),
}


@pytest.fixture
def read(tmp_path):
    def read(content, **settings):
        (path := tmp_path / "misnamed.csv.gz").write_bytes(
            content if type(content) is bytes else content.encode()
        )
        return read_file(path, FileSettings(**settings))

    return read


@pytest.mark.parametrize("content", SAME_EVENTS.values(), ids=SAME_EVENTS)
def test_every_kind_of_file_gives_the_same_events_and_ids_stay_text(read, content):
    assert events_of(read(content)) == EVENTS


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("7\t8\t3\t1700000000\n", {}, [("7", "8", TIME)]),
        ("7::08::4.5::1700000000\n", {}, [("7", "08", TIME)]),
        ("7::8::so: good::1700000000\n", {"item_field": "tag"}, [("7", "so: good", TIME)]),
        ("7;8;1700000000", {"columns": "item,user,time"}, [("8", "7", TIME)]),
        ("user,item,time\nzoë,a,1".encode("cp1252"), {"encoding": "cp1252"}, [("zoë", "a", 1)]),
        (
            "Who,What,When,kind\n1,a,5,buy\n2,b,6,view",
            {"user_field": "who", "item_field": "What", "time_field": "When", "where": ("kind=buy",)},
            [("1", "a", 5)],
        ),
        (
            "user,hashtags,time\n1,\"['a', 'b']\",5\n2,c d,6\n3,,7",
            {},
            [("1", "a", 5), ("1", "b", 5), ("2", "c", 6), ("2", "d", 6)],
        ),
        ('user,text,time\n1,"two\nlines #a",5', {}, [("1", "a", 5)]),
        ("id,user,item,time\np,1,a,5\np,1,b,5\np,1,a,5", {}, [("1", "a", 5), ("1", "b", 5)]),
        ("user,item,time,action\n1,a,5,click", {}, [("1", "a", 5)]),
        ("user,item,time,visibility\n1,a,5,public\n1,b,6,direct", {}, [("1", "a", 5)]),
        ('user;item;date\n"=""007""";a;45244,92592592592', {}, [("007", "a", TIME)]),
        ("user,item,date\n1,a,20231114", {}, [("1", "a", 1_699_920_000)]),
        ("user,item,date\n1,a,20231114221320", {}, [("1", "a", TIME)]),
        ("user,item,date\n1,a,1112023", {"date_order": "dmy"}, [("1", "a", 1_698_796_800)]),
        (
            "user,item,time\n1,a,5\n1,b,20231099\n1,c,20231114",
            {},
            [("1", "a", 5), ("1", "b", 20_231_099), ("1", "c", 20_231_114)],
        ),
        ("user,item,date,time\n1,a,2023-11-14,22:13:20", {}, [("1", "a", TIME)]),
        (workbook(a=[["user", "item", "time"], [7, 8, TIME]], b=SHEET), {"sheet": "a"}, [("7", "8", TIME)]),
        (json.dumps([tweet("Tea", user="7")] * 2), {}, [("7", "tea", TIME)]),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_tables_as_people_have_them(read, content, options, expected):
    assert events_of(read(content, **options)) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('user,item,time\n1,"a\nb",5\n\n2,b,soon\n', "line 5: The time 'soon'"),
        ("user,item,date\n1,a,20231114\n1,b,20231115\n1,c,20231131\n", "line 4: The time '20231131"),
        ("user,item,date\n1,a,20231114\n1,b,20231115\n1,c,2023111\n", "line 4: The time '02023111"),
        ("user,item,date\n1,a,14112023\n", "line 2: .*--date-order dmy"),
        ('{"user": 1, "item": "a", "time": 20231114}', "line 1: .*could be a date"),
        (
            '{"user": 1, "item": "a", "time": 1}\n{"user": 1, "text": "#a", "time": 20231114}',
            "line 2: .*a date",
        ),
        ("user,item,time\n1,a,5\n2,b,\n", "line 3: The time ''"),
        ("user,item,time\n1,a,5\n2,,6\n", "line 3: The item has no value"),
        ("user,item,time\n1,a,b,5\n", "line 2: The row has 4 cells"),
        ('user,item,time\n1,a,5\n2,"b,6\n3,c,7\n', "line 3: The quotes"),
        ("user,item,time\n1,a,01/02/2024\n", "line 2: .*--date-order"),
        ("user,item,time\n1,a,45244\n", "--time-unit spreadsheet"),
        ("user,item,time\n1.23457E+18,a,5\n", "line 2: The user"),
        ("user,item,when\n1,a,5\n", "'when'.*--time-field"),
        ("user,item\n1,a\n", "line 2: The event has no time"),
        ("who,item,time\n1,a,5\n", "'who'.*--user-field"),
        ("user,item,item,time\n1,a,b,5\n", "Two columns"),
        ("ann,python,1700000000\n", "--columns"),
        ("user,item,time\n1,a,5\nzoë,a,6".encode("cp1252"), "line 3: .*--encoding"),
        ('{"user": 1,\n{"user": 1, "item": 2, "time": 5}\n', "line 1: The record is not valid JSON"),
        ('[\n{"user": 1, "item": 2, "time": 5},\n{"user": 1}]', "line 3: No item"),
        ('[{"user": 1, "item": 2, "time": 5},\n', "never closed"),
        (gzip.compress(table().encode())[:-9], "cut short"),
        (PARQUET[:-9], "Parquet"),
        (workbook(a=SHEET, b=SHEET), "--sheet"),
        (workbook(a=[[], *SHEET, [1234567890123456789, "a", 5]]), "line 6: The user"),
        (zipped(a_csv="", b_csv=""), "unpack"),
        ("", "is empty"),
        ("user,item,time\n#N/A,a,5\n", "line 2: The user has no value"),
        (
            workbook(a=[["user", "item", "time", "weight"], [1, "a", 5, "#DIV/0!"]]),
            "line 2: The weight '#DIV/0!'",
        ),
        ('oops\n{"user": 1, "item": 2, "time": 5}\n', "line 1: The record is not JSON"),
        ("user,item,time\n", "holds no events"),
        ("user,item,time\n1,a,5\nTotal\n", "line 3: The row has only 1"),
        ('// note\n{"user": 1, "item": 2, "time": 5}\n', "line 1: The record is not JSON"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_refusal_names_its_cause_and_its_line(read, content, message):
    with pytest.raises(UserError, match=message):
        read(content)


def test_bad_rows_can_be_left_out_and_are_still_named(read, caplog):
    assert events_of(read(table() + 'x,y,soon\n"a"b,c,5\n', skip_bad_rows=True)) == EVENTS
    assert "line 5" in caplog.text and "line 6" in caplog.text


def test_an_event_from_the_future_is_left_out_as_a_worker_would(read, caplog):
    assert events_of(read(table() + "x,y,2099-01-01\n")) == EVENTS
    assert "line 5" in caplog.text


def test_lines_are_counted_right_far_into_a_file(read):
    with pytest.raises(UserError, match="line 60002: "):
        read("user,item,time\r\n" + 'zoë,"two\r\nlines",5\r\n' * 30_000 + "1,a,soon\r\n")


def test_a_users_rows_at_one_time_are_one_post_unless_their_weights_differ(read):
    posts = read("user,item,time,weight\n1,a,6,\n2,b,5,\n1,c,5,\n2,B,5,\n2,d,5,2\n2,e,5,\n")
    assert list(zip(posts.user, posts.items.lengths, posts.weight, strict=True)) == [
        ("2", 2, 1),
        ("2", 1, 2),
        ("1", 1, 1),
        ("1", 1, 1),
    ]
    assert list(posts.items.values) == ["b", "e", "d", "c", "a"]


@given(
    st.lists(st.dictionaries(st.text(), st.text() | st.booleans() | st.integers()), max_size=4),
    st.integers(1, 9),
)
def test_a_json_array_is_cut_the_same_wherever_its_blocks_end(records, size):
    text = json.dumps(records, indent=1)
    chunks = json_chunks(text, (text[at : at + size] for at in range(0, len(text), size)))
    assert [json.loads(value) for chunk in chunks for value in chunk.values] == records


@given(st.sampled_from([*TABLES, PARQUET, SAME_EVENTS["zip"]]), st.integers(0, 400), st.binary(max_size=4))
def test_a_damaged_file_is_read_or_refused(content, at, damage):
    check_file(content[:at] + damage + content[at + 1 :])


def test_events_prints_a_line_for_each_event_on_stdin():
    result = terec(
        "events",
        "-",
        input='{"user": 42, "text": "#Thé #b", "time": 5}\n{"user": "\\u001b", "item": "c", "time": 6}\n',
    )
    assert result.stdout.splitlines() == [
        '{"user": "42", "item": "thé", "time": 5}',
        '{"user": "42", "item": "b", "time": 5}',
        '{"user": "\\u001b", "item": "c", "time": 6}',
    ]
