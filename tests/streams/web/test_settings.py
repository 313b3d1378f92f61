import pytest

from streams.web.settings import ClientSettings, WebSettings


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "worker.example"])
def test_only_loopback_may_go_without_tokens(host):
    with pytest.raises(ValueError, match="TEREC_ADMIN_TOKEN"):
        WebSettings(host=host)
    with pytest.raises(ValueError, match="TEREC_ADMIN_TOKEN"):
        WebSettings(host=host, serving_token="serving")
    assert WebSettings(host=host, admin_token="admin").host == host


@pytest.mark.parametrize(
    "tokens",
    [
        {"admin_token": ""},
        {"admin_token": "two words"},
        {"admin_token": "same", "serving_token": "same"},
        {"serving_token": "alone"},
    ],
)
def test_tokens_that_would_not_guard_are_refused(tokens):
    with pytest.raises(ValueError, match=r"(?i)token"):
        WebSettings(**tokens)


def test_tokens_stay_out_of_the_repr():
    assert "secret" not in repr(WebSettings(admin_token="secret-1", serving_token="secret-2"))


def test_a_worker_advertises_its_own_address_unless_told_another():
    assert WebSettings().url_at(6067) == "http://127.0.0.1:6067"
    assert WebSettings(host="::1").url_at(6066) == "http://[::1]:6066"
    assert WebSettings(advertised_url="https://one.example/").url_at(6066) == "https://one.example"
    with pytest.raises(ValueError, match="--advertised-url"):
        WebSettings(advertised_url="one.example:6066")


def test_a_command_finds_the_worker_of_the_same_configuration():
    assert ClientSettings().worker_url == "http://127.0.0.1:6066"
    assert ClientSettings(host="0.0.0.0", port=80).worker_url == "http://localhost:80"
