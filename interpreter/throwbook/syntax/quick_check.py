"""Passes data that plainly fits its schema, since jsonschema takes longer to import than a roll takes to make."""

import json
import re
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from throwbook.base.data import Yaml

_TYPE_NAMES = {str: "string", list: "array", dict: "object"}
_ONLY_DESCRIBE = ("$schema", "$defs", "title", "description")


@cache
def _schema(name: str) -> Any:
    return json.loads(Path(import_module("throwbook.schemas").__path__[0], f"{name}.schema.json").read_bytes())


def surely_fits(schema_name: str, data: Yaml) -> bool:
    """False where it does not fit, and also where the schema has a keyword that is not known here."""
    root = _schema(schema_name)

    def fits(value: Yaml, schema: Any) -> bool:
        if isinstance(schema, bool):
            return schema
        return all(holds(word, wanted, value, schema) for word, wanted in schema.items() if word not in _ONLY_DESCRIBE)

    def holds(word: str, wanted: Any, value: Yaml, schema: Any) -> bool:
        match word:
            case "$ref":
                return fits(value, root["$defs"][wanted.removeprefix("#/$defs/")])
            case "anyOf":
                return any(fits(value, option) for option in wanted)
            case "type":
                return _TYPE_NAMES[type(value)] in ([wanted] if isinstance(wanted, str) else wanted)
            case "enum":
                return value in wanted
            case "pattern":
                return not isinstance(value, str) or bool(re.search(wanted, value))
            case "minLength":
                return not isinstance(value, str) or len(value) >= wanted
            case "maxLength":
                return not isinstance(value, str) or len(value) <= wanted
            case "maxItems":
                return not isinstance(value, list) or len(value) <= wanted
            case "items":
                return not isinstance(value, list) or all(fits(item, wanted) for item in value)
            case "minProperties":
                return not isinstance(value, dict) or len(value) >= wanted
            case "required":
                return not isinstance(value, dict) or all(key in value for key in wanted)
            case "properties":
                return not isinstance(value, dict) or all(
                    fits(value[key], wanted[key]) for key in value if key in wanted
                )
            case "additionalProperties":
                named = schema.get("properties", ())
                return not isinstance(value, dict) or all(fits(value[key], wanted) for key in value if key not in named)
        return False

    return fits(data, root)
