import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from streams.reading.hashtags import split
from streams.reading.items import label_of, matching_form
from streams.reading.settings import ReadingSettings


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ("#tea, (#cake)! #a_1", ["tea", "cake", "a_1"]),
        ("#2024 #_ #2024年 #4th", ["2024年", "4th"]),
        ("C# a#b &#x41; #one#two", []),
        ("＃お茶、#抹茶・ラテ", ["お茶", "抹茶・ラテ"]),
        ("#चाय #ชาไทย #чай #چای‌سبز #תה #차", ["चाय", "ชาไทย", "чай", "چای‌سبز", "תה", "차"]),
        ("#cafe\u0301.", ["cafe\u0301"]),
        ("#️⃣ ❤️#love", ["love"]),
        ("https://example.org/#top example.org/a/#top #https://example.org", []),
        ("#tea/#cake #tea.org/x", ["tea", "cake", "tea"]),
        ("今天#喝茶#了#下午 茶##绿茶，红茶#", ["喝茶", "下午 茶", "绿茶，红茶"]),
        ("新的#iPhone15#来了 http://t.cn/A6#手机#", ["iPhone15", "手机"]),
        ("#北京 #上海，#广州", ["北京", "上海", "广州"]),
    ],
)
def test_hashtags_are_found_in_every_script(text, tags):
    assert split(text)[0] == tags


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from([" #", " #a", "#", " ", "b", "1", "_", "é", "中", "\u0301", "!", "://"])).map(
        "".join
    )
)
def test_a_hashtag_of_another_script_does_not_change_how_the_others_are_read(text):
    assert split(text + "\n#чай")[0] == [*split(text)[0], "чай"]


@given(st.text())
def test_a_matching_form_is_its_own_and_its_labels(written):
    usual = ReadingSettings()
    item = matching_form(written, usual)
    assert matching_form(item, usual) == matching_form(label_of(written, usual), usual) == item
