"""Who may ask: tokens, and the checks that keep other web sites in the same browser out."""

import base64
import binascii
from enum import IntEnum
from hmac import compare_digest
from urllib.parse import urlsplit

from aiohttp import web

from streams.web.errors import ApiError
from streams.web.settings import WebSettings, is_loopback

BROWSER_RULES = {
    # Plotly writes inline styles, but scripts come from this worker alone.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Role(IntEnum):
    ANYONE = 0
    SERVING = 1
    ADMIN = 2


class Guard:
    def __init__(self, settings: WebSettings) -> None:
        self._settings = settings
        self._advertised_host = urlsplit(settings.advertised_url or "").hostname

    def admit(self, request: web.Request, needed: Role) -> Role:
        """The caller's role, or an `ApiError` if it is less than `needed`."""
        _refuse_other_sites(request)
        if self._settings.admin_token is None:
            self._refuse_other_hosts(request)
            return Role.ADMIN
        role = self._role_of(_presented_token(request))
        if role >= needed:
            return role
        if not request.path.startswith(("/api/", "/internal/")):
            # A browser answers this challenge with its own prompt, and keeps the token from scripts.
            error = "This needs the admin token: give it as the password, with any user name."
            raise ApiError(401, error, "Authorization", {"WWW-Authenticate": 'Basic realm="terec"'})
        if role is Role.ANYONE:
            error = "The token is missing or wrong; send it as `Authorization: Bearer TOKEN`."
            raise ApiError(401, error, "Authorization", {"WWW-Authenticate": 'Bearer realm="terec"'})
        raise ApiError(403, "This needs the admin token, not the serving token.", "Authorization")

    def _role_of(self, presented: bytes) -> Role:
        tokens = {Role.ADMIN: self._settings.admin_token, Role.SERVING: self._settings.serving_token}
        for role, token in tokens.items():
            if token and compare_digest(presented, token.encode()):
                return role
        return Role.ANYONE

    def _refuse_other_hosts(self, request: web.Request) -> None:
        """A site that points its name at 127.0.0.1 passes for this one, but for that name."""
        try:
            host = urlsplit(f"//{request.host}").hostname or ""
        except ValueError:
            host = ""
        if not (is_loopback(host) or host == self._advertised_host):
            error = (
                "Without tokens this worker answers only as localhost; use that, or set TEREC_ADMIN_TOKEN."
            )
            raise ApiError(403, error, "Host")


def _refuse_other_sites(request: web.Request) -> None:
    site, origin = request.headers.get("Sec-Fetch-Site"), request.headers.get("Origin")
    if site is not None:
        follows_a_link_to_the_page = request.method == "GET" and request.path == "/"
        own = site in ("same-origin", "none") or follows_a_link_to_the_page
    else:
        own = origin is None or origin.partition("://")[2] == request.host
    if not own:
        raise ApiError(403, "Other web sites may not call this worker; call it from your server.", "Origin")


def _presented_token(request: web.Request) -> bytes:
    header = request.headers.get("Authorization", "").encode(errors="replace")
    scheme, _, credentials = header.partition(b" ")
    if scheme.lower() == b"basic":
        try:
            return base64.b64decode(credentials).partition(b":")[2]
        except binascii.Error:
            return b""
    return credentials.strip() if scheme.lower() == b"bearer" else b""
