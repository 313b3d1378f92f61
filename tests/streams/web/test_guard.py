"""A worker without tokens, beside other web sites. Tokens are tested in test_cluster.py."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.running import needs

EVENT = {"user": "victim", "item": "forged"}


@pytest.mark.parametrize(
    ("headers", "status", "field"),
    [
        ({"Host": "rebound.example"}, 403, "Host"),
        ({"Host": "127.0.0.1.rebound.example"}, 403, "Host"),
        ({"Host": "[broken"}, 403, "Host"),
        ({"Origin": "https://other.example"}, 403, "Origin"),
        ({"Origin": "http://127.0.0.1:1"}, 403, "Origin"),
        ({"Origin": "null"}, 403, "Origin"),
        ({"Sec-Fetch-Site": "same-site"}, 403, "Origin"),
        ({"Content-Type": "text/plain"}, 415, "Content-Type"),
    ],
)
def test_what_another_site_could_send_is_refused(site, headers, status, field):
    assert site.request("POST", "/api/v1/events", EVENT, headers).fault == (status, field)


def test_the_page_may_be_linked_to_but_not_framed(site):
    page = site.request("GET", "/", headers={"Sec-Fetch-Site": "cross-site", "Host": "localhost"})
    assert page.status == 200
    assert "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]
    assert "script-src 'self';" in page.headers["Content-Security-Policy"]


def test_only_the_pages_own_files_are_served(site):
    assert site.request("GET", "/static/main.js").status == 200
    assert site.request("GET", "/static/../settings.py").status == 404


class _BlankPage(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()


@needs("chromium")
def test_another_site_in_the_browser_can_neither_read_nor_write(site, browser):
    site.send({"user": "victim", "item": "genuine"})
    with ThreadingHTTPServer(("127.0.0.1", 0), _BlankPage) as other, browser.new_context() as context:
        threading.Thread(target=other.serve_forever, args=(0.01,), daemon=True).start()
        page = context.new_page()
        page.goto(f"http://127.0.0.1:{other.server_port}/")
        outcomes = page.evaluate(
            """async ([api, event]) => {
                const body = JSON.stringify(event);
                const headers = {"Content-Type": "application/json"};
                const outcomes = await Promise.allSettled([
                    fetch(`${api}/users/victim`),
                    fetch(`${api}/users/victim`, {method: "DELETE"}),
                    fetch(`${api}/events`, {method: "POST", body, mode: "no-cors"}),
                    fetch(`${api}/events`, {method: "POST", body, headers}),
                ]);
                return outcomes.map((outcome) => outcome.status);
            }""",
            [f"{site.worker.url}/api/v1", EVENT],
        )
        other.shutdown()
    assert outcomes == ["rejected"] * 4
    site.send({"user": "victim", "item": "later"})
    assert [entry["item"] for entry in site.user("victim").json["history"]] == ["later", "genuine"]
