"""The API at a glance: each operation, who may call it, what it takes and what it answers."""

from models.views import ItemView, ThemesView, Trends, UserView
from streams.web import events, lists, requests, status, views, waiting
from streams.web.answers import ActiveUsers, Blocked, ClusterStatus, FreshList, Receipt
from streams.web.guard import Role
from streams.web.operations import Operation
from streams.worker.status import WorkerStatus

_UNKNOWN = {404: "Nothing is known of it."}
_WRITE = {202: "Kafka has it, but it is not learned yet.", 422: "It fits this spec but cannot be used."}
_EVENTS = _WRITE | {409: "A hide is past its user's limit. The rest is learned: do not send it again."}
_USER = "/api/v1/users/{user}"

# fmt: off
PUBLIC = (
    Operation("GET", "/api/v1/recommendations", Role.SERVING, lists.get_list, FreshList,
              parameters=requests.ListParameters),
    Operation("POST", "/api/v1/recommendations", Role.SERVING, lists.post_list, FreshList,
              body=requests.ListRequest),
    Operation("POST", "/api/v1/events", Role.SERVING, events.post_events, Receipt,
              parameters=requests.EventsParameters, body=requests.Events, other_statuses=_EVENTS),
    Operation("GET", "/api/v1/users", Role.ADMIN, views.get_active_users, ActiveUsers),
    Operation("GET", _USER, Role.ADMIN, views.get_user, UserView,
              parameters=requests.UserParameters, other_statuses=_UNKNOWN),
    Operation("DELETE", _USER, Role.ADMIN, events.forget_user, Receipt,
              parameters=requests.UserParameters, other_statuses=_WRITE),
    Operation("GET", "/api/v1/items/{item}", Role.ADMIN, views.get_item, ItemView,
              parameters=requests.ItemParameters, other_statuses=_UNKNOWN),
    Operation("GET", "/api/v1/trending", Role.ADMIN, views.get_trending, Trends,
              parameters=requests.TrendingParameters),
    Operation("GET", "/api/v1/themes", Role.ADMIN, views.get_themes, ThemesView),
    Operation("GET", "/api/v1/blocked", Role.ADMIN, views.get_blocked, Blocked),
    Operation("GET", "/api/v1/status", Role.ADMIN, status.get_status, ClusterStatus),
)

# Between workers. Each answers from this worker alone.
INTERNAL = (
    Operation("POST", "/internal/list", Role.ADMIN, lists.own_list, FreshList,
              body=requests.ListRequest),
    Operation("POST", "/internal/user", Role.ADMIN, views.own_user, UserView | None,
              body=requests.UserParameters),
    Operation("POST", "/internal/learned", Role.ADMIN, waiting.own_learned, bool,
              body=list[waiting.Position]),
    Operation("POST", "/internal/refused", Role.ADMIN, waiting.own_refused, list[waiting.Position],
              body=list[waiting.Position]),
    Operation("POST", "/internal/status", Role.ADMIN, status.own_status, WorkerStatus),
)
# fmt: on
