"""What a JSON Schema allows, as far as the providers' strict modes care."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

Schema = Mapping[str, Any]


def _parts(schema: object) -> Iterator[Schema]:
    if not isinstance(schema, Mapping):
        return
    yield schema
    inner = [schema.get("items"), schema.get("additionalProperties")]
    for name in ("properties", "$defs", "definitions"):
        inner += schema.get(name, {}).values()
    for name in ("anyOf", "oneOf", "allOf", "prefixItems"):
        inner += schema.get(name, ())
    for part in inner:
        yield from _parts(part)


def _objects(schema: Schema) -> list[Schema]:
    return [p for p in _parts(schema) if "properties" in p or "object" in str(p.get("type"))]


def is_strict(schema: Schema) -> bool:
    """OpenAI enforces a schema only if each object is closed and requires all of its keys."""
    return all(
        part.get("additionalProperties") is False
        and set(part.get("required", ())) == set(part.get("properties", ()))
        for part in _objects(schema)
    )


def has_free_keys(schema: Schema) -> bool:
    """Whether closing every object, as Anthropic requires, would rule out wanted answers."""
    return any(
        part.get("additionalProperties", not part.get("properties")) is not False
        for part in _objects(schema)
    )
