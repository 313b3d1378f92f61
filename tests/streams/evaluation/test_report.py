import pytest

from tests.running import needs
from tests.streams.evaluation.conftest import HOSTILE

pytestmark = needs("chromium")


@pytest.mark.parametrize(
    ("options", "charts"),
    [
        ("", {"scores", "recall_at", "over_time", "kinds", "mixing"}),
        (
            "--protocol holdout --folds 2 --sweep interval=1d,3d",
            {"scores", "ndcg_at", "precision_at", "f1_at", "cost", "mixing"},
        ),
    ],
    ids=["stream", "holdout"],
)
def test_the_report_draws_everything_by_itself_and_keeps_text_as_text(
    evaluate, file, tmp_path, browser, options, charts
):
    printed = evaluate(file, "--report", tmp_path / "report.html", *options.split())
    page, requests, complaints = browser.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: complaints.append(error))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto((tmp_path / "report.html").as_uri())

    assert {plot.get_attribute("id") for plot in page.locator(".plot[id]:has(.trace)").all()} == charts
    assert page.locator(".gallery > .themes .spark:has(.trace)").count() == 16
    assert page.locator("tbody td").first.inner_text() in printed
    assert page.locator("h1").inner_text() == "<b>posts.jsonl"
    assert HOSTILE in page.locator(".entry bdi").all_text_contents()
    assert (page.evaluate("window.ran"), complaints, requests) == (None, [], [page.url])
    page.close()
