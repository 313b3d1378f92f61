"""A plain HTTP client, which sends exactly what it is given."""

import http.client
import json
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

from tests.running import PATIENCE


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    content: bytes

    @property
    def json(self) -> Any:
        assert self.headers["Content-Type"] == "application/json"
        return json.loads(self.content)

    @property
    def fault(self):
        return self.status, self.json["field"]


class Client:
    def __init__(self, worker, token=None):
        self.worker = worker
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}

    def request(self, method, path, body=None, headers=None):
        if body is not None:
            headers = {"Content-Type": "application/json"} | (headers or {})
            body = body if isinstance(body, bytes) else json.dumps(body).encode()
        connection = http.client.HTTPConnection("127.0.0.1", self.worker.port, timeout=PATIENCE)
        try:
            connection.request(method, path, body, self.headers | (headers or {}))
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())
        finally:
            connection.close()

    def get(self, path, **query):
        return self.request("GET", f"/api/v1/{path}?{urlencode(query, doseq=True)}")

    def post(self, path, body):
        return self.request("POST", f"/api/v1/{path}", body)

    def send(self, *events):
        """Post events, and insist that they are learned."""
        reply = self.post("events", list(events))
        assert reply.status == 200 and reply.json["learned"], reply

    def user(self, name):
        return self.get(f"users/{quote(name, safe='')}")

    def item(self, name):
        return self.get(f"items/{quote(name, safe='')}")

    def forget(self, name):
        return self.request("DELETE", f"/api/v1/users/{quote(name, safe='')}")

    def items(self, **request):
        reply = self.post("recommendations", request)
        assert reply.status == 200, reply
        return [entry["item"] for entry in reply.json["items"]]
