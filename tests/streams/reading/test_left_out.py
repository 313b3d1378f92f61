"""What is left out, by --where, as private or as a repeat, and what must not be."""

import json

import pytest

from streams.errors import UserError
from streams.reading.files import read_file
from streams.reading.settings import FileSettings
from tests.streams.reading.verdicts import TIME, events, is_skipped
from tests.traffic import events_of

POST = {"user": "ann", "item": "tea", "time": TIME}
TEA, CAKE = ("ann", "tea", TIME), ("ann", "cake", TIME)


@pytest.fixture
def read(tmp_path):
    def read(*lines, **settings):
        path = tmp_path / "events"
        path.write_text("\n".join(line if type(line) is str else json.dumps(line) for line in lines))
        return sorted(events_of(read_file(path, FileSettings(**settings))))

    return read


def test_a_where_field_that_no_record_has_is_named_with_those_there_are(read):
    with pytest.raises(UserError, match=r"no 'knd' among .*'kind'.* --where"):
        read(POST | {"kind": "buy"}, where=("user=ann", "knd=buy"))


def test_only_some_records_need_have_the_where_field(read):
    assert read(POST | {"item": "cake"}, POST | {"kind": "buy"}, where=("kind=buy",)) == [TEA]


def test_where_is_met_by_any_element_of_a_list():
    posts = [POST | {"item": item, "langs": langs} for item, langs in (("tea", ["de", "en"]), ("b", ["de"]))]
    assert events(*posts, where=("langs=en",)) == [TEA]


@pytest.mark.parametrize(
    ("name", "hidden", "shown"),
    [
        ("visibility", "followersOnly", "public"),
        ("Privacy", "Only me", "everyone"),
        ("isPrivate", True, False),
        ("private", 1, 0),
        ("is_protected", "TRUE", ""),
    ],
)
def test_a_mark_of_privacy_counts_however_it_is_spelled(read, name, hidden, shown):
    assert read(POST | {"item": "secret", name: hidden}, POST | {name: shown}) == [TEA]
    rows = f"ann,secret,{TIME},{hidden}", f"ann,tea,{TIME},{shown}"
    assert read(f"user,item,time,{name}", *rows) == [TEA]


def test_the_posts_of_a_private_wrapper_are_private():
    assert is_skipped({"visibility": "direct", "posts": [POST]})
    assert events({"visibility": "public", "posts": [POST]}) == [TEA]


def test_a_post_may_take_a_row_for_each_hashtag_under_a_plural_name(read):
    tags = ("tea", "cake", "tea")
    assert read("tweet_id,user,hashtags,time", *(f"81,ann,{tag},{TIME}" for tag in tags)) == [CAKE, TEA]
    assert read(*({"id": 81, "user": "ann", "hashtags": tag, "time": TIME} for tag in tags)) == [CAKE, TEA]
