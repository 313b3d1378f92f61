import os
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from models.durations import Seconds
from streams.cluster.settings import ClusterSettings
from streams.command_line.catalogue import COMMANDS, load
from streams.command_line.confirming import Yes
from streams.command_line.descriptions import description, parameter_descriptions
from streams.command_line.options import options_of
from streams.command_line.parsing import run
from streams.command_line.reference import page
from streams.command_line.sources import as_variables
from streams.errors import UsageError


@dataclass(frozen=True, kw_only=True)
class ExampleSettings:
    interval: Seconds = 60
    source: tuple[str, ...] = ()
    from_: str = "earliest"
    admin_token: str = field(default="", repr=False)


def worker(*, yes: Yes = False, example: ExampleSettings, cluster: ClusterSettings):
    return {"yes": yes, **vars(example), **vars(cluster)}


@pytest.fixture(autouse=True)
def given(monkeypatch, tmp_path):
    """Runs the command above, with these flags, variables and configuration."""
    monkeypatch.setattr("streams.logs.configure", lambda _: None)
    for name in [name for name in os.environ if name.startswith("TEREC_")]:
        monkeypatch.delenv(name)

    def given(*flags, toml=None, **variables):
        with monkeypatch.context() as scope:
            if toml is not None:
                (tmp_path / "terec.toml").write_text(toml)
                scope.setenv("TEREC_CONFIG", str(tmp_path / "terec.toml"))
            for name, value in variables.items():
                scope.setenv(name, value)
            return run(worker, flags)

    return given


def test_a_flag_beats_a_variable_which_beats_the_commands_table_which_beats_the_top_of_the_file(given):
    toml = 'app_id = "top"\n[worker]\napp-id = "table"'
    assert given("--app-id", "flag", TEREC_APP_ID="variable", toml=toml)["app_id"] == "flag"
    assert given(TEREC_APP_ID="variable", toml=toml)["app_id"] == "variable"
    assert given(TEREC_APP_ID="", toml=toml)["app_id"] == "table"
    assert given(toml=toml.replace("worker", "send"))["app_id"] == "top"
    assert given()["app_id"] == "terec"
    assert given(toml="tls = true")["tls"]
    assert not given("--no-tls", TEREC_TLS="1")["tls"]


def test_durations_lists_and_renamed_fields_come_from_every_source(given):
    wanted = {"interval": 5400, "source": ("a", "b"), "from_": "latest"}.items()
    assert (
        wanted <= given("--interval", "1h30m", "--source", "a", "--source", "b", "--from", "latest").items()
    )
    assert wanted <= given(TEREC_INTERVAL="90m", TEREC_SOURCE="a, b", TEREC_FROM="latest").items()
    assert wanted <= given(toml='interval = 5400\nsource = ["a", "b"]\nfrom = "latest"').items()


def test_a_child_gets_the_same_settings_through_variables(given):
    settings = ExampleSettings(interval=0.25, source=("a,b", "[c"), from_="x", admin_token="t")
    assert vars(settings).items() <= given(**as_variables(settings)).items()


def test_a_secret_comes_from_a_variable_or_a_file_by_the_same_priorities_and_never_from_a_flag(
    given, tmp_path
):
    (path := tmp_path / "token").write_text("in-file\n")
    assert given("--admin-token-file", str(path), TEREC_ADMIN_TOKEN="v")["admin_token"] == "in-file"
    assert given(TEREC_ADMIN_TOKEN="v", toml=f'admin_token_file = "{path}"')["admin_token"] == "v"
    assert given(TEREC_ADMIN_TOKEN_FILE=str(path))["admin_token"] == "in-file"
    with pytest.raises(UsageError, match="TEREC_ADMIN_TOKEN") as refusal:
        given("--admin-token", "hunter2")
    assert "hunter2" not in str(refusal.value)


def test_only_a_flag_confirms(given):
    assert not given(TEREC_YES="true", toml="yes = true")["yes"]
    assert given("--yes")["yes"]


def test_keys_of_other_commands_are_left_to_them(given):
    assert given(toml="rate = 5\nk = 3")["app_id"] == "terec"


@pytest.mark.parametrize(
    ("flags", "toml", "sentence"),
    [
        ((), 'brokr = "a:1"', "brokr in .* did you mean broker"),
        ((), "[wroker]\nk = 1", r"\[wroker\] .* did you mean worker"),
        ((), "[watch]\nk = 1", r"k in \[watch\]"),
        ((), "broker = ", "not valid TOML"),
        ((), 'replication_factor = "many"', "replication_factor in"),
        ((), 'broker = ["a:1", "b:1"]', "broker in .* one value"),
        ((), 'interval = "soon"', "interval in .* not a duration"),
        (("--brokr", "a:1"), None, "Did you mean --broker"),
        (("--broker", "kafka"), None, "HOST:PORT"),
    ],
)
def test_a_mistake_is_named_with_its_place(given, flags, toml, sentence):
    with pytest.raises(UsageError, match=sentence):
        given(*flags, toml=toml)


def test_a_misspelt_variable_is_pointed_out(given, caplog):
    given(TEREC_ADMIN_TOKN="x", TEREC_TEST_BROKER="y")
    assert caplog.messages == [
        "TEREC_ADMIN_TOKN is not a setting and has no effect; did you mean TEREC_ADMIN_TOKEN?"
    ]


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_of_every_command_is_explained_in_its_help(name, capsys):
    command = load(name)
    run(command, ["--help"])
    shown = capsys.readouterr().out
    for option in options_of(command):
        assert description(option) if option.owner else parameter_descriptions(command).get(option.name), (
            option
        )
        assert option.flag in shown or option.parameter.kind is not option.parameter.KEYWORD_ONLY


def test_the_settings_page_is_current():
    assert (Path(__file__).parents[3] / "docs/settings.md").read_text() == page(), "Run `make settings`."
