"""The OpenAPI spec, made from the operations that route and validate requests."""

import inspect
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import msgspec

from streams.web.answers import Problem
from streams.web.guard import Role
from streams.web.operations import Operation

Schema = dict[str, Any]

_REFERENCE = "#/components/schemas/{name}"
_PROBLEMS = {
    400: "The request does not fit this spec.",
    401: "The token is missing or wrong.",
    403: "The token does not allow this, or the request comes from another web site.",
    503: "The worker is restoring its state, or cannot reach Kafka or the user's owner.",
}
_BODY_PROBLEMS = {413: "The body is too large.", 415: "The body is not application/json."}


def specification(operations: Sequence[Operation], *, guarded: bool) -> Schema:
    types = [Problem, *(each.answer for each in operations), *(each.body for each in operations if each.body)]
    schemas, components = msgspec.json.schema_components(types, ref_template=_REFERENCE)
    schema_of = dict(zip(types, schemas, strict=True))
    paths: dict[str, Schema] = {}
    for operation in operations:
        paths.setdefault(operation.path, {})[operation.method.lower()] = _describe(operation, schema_of)
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "terec",
            "version": version("terec"),
            "description": "Any worker answers for any user.",
        },
        "paths": paths,
        "components": {
            "schemas": components,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
        "security": [{"token": []}] if guarded else [],
    }


def _describe(operation: Operation, schema_of: dict[Any, Schema]) -> Schema:
    statuses = (
        {200: "Done."} | _PROBLEMS | (_BODY_PROBLEMS if operation.body else {}) | operation.other_statuses
    )
    summary, _, details = (inspect.getdoc(operation.handler) or "").partition("\n\n")
    tokens = "the admin token" if operation.role is Role.ADMIN else "either token"
    described: Schema = {
        "operationId": operation.handler.__name__,
        "summary": summary,
        "description": f"{details} Where tokens are set, it takes {tokens}.".strip(),
        "parameters": _parameters(operation),
        "responses": {
            str(status): {
                "description": meaning,
                **_json(schema_of[operation.answer if status < 300 else Problem]),
            }
            for status, meaning in sorted(statuses.items())
        },
    }
    if operation.body:
        described["requestBody"] = {"required": True, **_json(schema_of[operation.body])}
    return described


def _parameters(operation: Operation) -> list[Schema]:
    if operation.parameters is None:
        return []
    fields = msgspec.json.schema(operation.parameters)["$defs"][operation.parameters.__name__]["properties"]
    parameters = []
    for name, schema in fields.items():
        parameter = {
            "name": name,
            "in": "query",
            "description": schema.pop("description", ""),
            "schema": schema,
        }
        if f"{{{name}}}" in operation.path:
            parameter |= {"in": "path", "required": True}
        elif schema.get("default") not in ("", []):
            # An empty value stands for none, also where the schema itself has no room for one.
            parameter["allowEmptyValue"] = True
        parameters.append(parameter)
    return parameters


def _json(schema: Schema) -> Schema:
    return {"content": {"application/json": {"schema": schema}}}
