import csv
import json
from collections import defaultdict

import pyarrow.parquet
import pytest

from models.parameters import fitted_parameters
from models.posts import Action, Post, Posts
from models.settings import EngineSettings
from streams.commands.fit import FitSettings, fit
from streams.errors import UserError
from streams.reading.settings import FileSettings
from tests.running import terec

SPELLINGS = ["Python", "=1+1", "東京"]
USERS = ["ann", "@bob", "'cy"]


@pytest.fixture
def events(tmp_path):
    path = tmp_path / "events.jsonl"
    rows = [
        {"user": USERS[i % 3], "item": SPELLINGS[i % 7 % 3], "time": 1_700_000_000 + 9000 * i}
        for i in range(60)
    ]
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


def fitted(events, name, model="ttcam"):
    out = events.with_name(name)
    fit(str(events), out=out, engine=FitSettings(model=model), reading=FileSettings())
    return out


@pytest.mark.parametrize("model", ["ttcam", "w-itcam"])
def test_the_saved_parameters_are_labelled_distributions(events, model):
    saved = json.loads(fitted(events, "model.json", model).read_text())
    assert sorted(saved["lambda"]["user"]) == sorted(USERS)
    assert set(saved["phi"]["label"]) == set(SPELLINGS)
    assert min(saved["context"]["interval"]) == 1_700_000_000 // 86_400 * 86_400
    for name, owner in (("theta", "user"), ("context", "interval")):
        sums = defaultdict(float)
        for key, value in zip(saved[name][owner], saved[name]["value"], strict=True):
            sums[key] += value
        assert list(sums.values()) == pytest.approx([1] * len(sums), rel=1e-4)

    listed = dict(
        zip(zip(saved["phi"]["theme"], saved["phi"]["item"], strict=True), saved["phi"]["value"], strict=True)
    )
    popularity = dict(zip(saved["popularity"]["item"], saved["popularity"]["value"], strict=True))
    for theme, smoothing in zip(*saved["smoothing"].values(), strict=True):
        total = sum(listed.get((theme, item), smoothing * share) for item, share in popularity.items())
        assert total == pytest.approx(1, rel=1e-4)


def test_the_command_writes_csv_in_which_no_name_is_a_formula(events):
    out = events.with_name("model.csv")
    summary = json.loads(terec("fit", events, "--out", out, "--interest-themes", 2, "--json").stdout)
    rows = list(csv.DictReader(out.read_text("utf-8-sig").splitlines()))
    assert summary["model"] == "ttcam"
    assert summary["parameters"]["theta"] == sum(row["parameter"] == "theta" for row in rows) == 6
    assert {row["label"] for row in rows} == {"", "Python", "'=1+1", "東京"}
    assert {row["user"] for row in rows} == {"", "ann", "'@bob", "''cy"}


@pytest.mark.parametrize(
    ("model", "column", "expected"),
    [
        ("terec", "user", "@bob"),
        ("terec", "label", "=1+1"),
        ("trending", "item", "python"),
        ("blend", "feature", "terec"),
    ],
)
def test_the_online_models_are_saved_too(events, model, column, expected):
    table = pyarrow.parquet.read_table(fitted(events, "model.parquet", model)).to_pydict()
    assert expected in table[column]
    assert len(set(table["value"])) > 1


def test_a_forgotten_user_and_a_blocked_item_have_no_factors():
    posts = [Post(user, 1, ["spam", "python"]) for user in ("ann", "bob")]
    posts += [Post("ann", 2, action=Action.FORGET), Post("", 2, ["spam"], action=Action.BLOCK)]
    tables = fitted_parameters(Posts.of(posts), EngineSettings(model="terec"))
    assert (set(tables["user_factors"]["user"]), set(tables["item_factors"]["item"])) == ({"bob"}, {"python"})


@pytest.mark.parametrize(
    ("name", "complaint"),
    [("model.bin", "ending"), ("events.jsonl", "overwrite"), ("missing/model.csv", "Cannot write")],
)
def test_a_path_that_will_not_do_is_refused(events, name, complaint):
    before = events.read_bytes()
    with pytest.raises(UserError, match=complaint):
        fit(str(events), out=events.parent / name, engine=FitSettings(), reading=FileSettings())
    assert events.read_bytes() == before
