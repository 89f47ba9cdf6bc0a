"""Validates data against the schemas in schemas/, and words the faults."""

import json
from collections.abc import Iterator
from functools import cache
from importlib import resources
from typing import Any

from jsonschema import Draft202012Validator, ValidationError, validators

from throwbook.base.words import did_you_mean, listed

_TYPES = {
    "object": "a set of `key: value` lines",
    "array": "a list",
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "null": "nothing",
}
_BARE = {"type", "description"}


@cache
def _validator(name: str) -> Any:
    root = json.loads(resources.files("throwbook.schemas").joinpath(f"{name}.schema.json").read_text("utf-8"))
    targets = {f"#/$defs/{key}": value for key, value in root.get("$defs", {}).items()}
    branches = {
        reference: {branch["if"]["properties"]["is"]["const"]: branch["then"]["$ref"] for branch in target["allOf"]}
        for reference, target in targets.items()
        if "allOf" in target
    }

    def target(reference: str, instance: Any) -> Any:
        # A union's `if`s each test one tag, so going straight to the branch gives the same verdict much sooner.
        tag = instance.get("is") if isinstance(instance, dict) else None
        return targets[branches.get(reference, {}).get(tag, reference) if isinstance(tag, str) else reference]

    def follow(validator: Any, reference: str, instance: Any, _: Any) -> Iterator[ValidationError]:
        yield from validator.descend(instance, target(reference, instance))

    def properties(validator: Any, schemas: Any, instance: Any, _: Any) -> Iterator[ValidationError]:
        """As the standard keyword, less the tests that are sure to pass."""
        for key, value in instance.items() if isinstance(instance, dict) else ():
            if key in schemas:
                inner = target(schemas[key]["$ref"], value) if schemas[key].keys() == {"$ref"} else schemas[key]
                if not _surely_fits(value, inner):
                    yield from validator.descend(value, inner, path=key)

    return validators.extend(Draft202012Validator, {"$ref": follow, "properties": properties})(root)  # type: ignore[no-untyped-call]


def _surely_fits(value: Any, schema: Any) -> bool:
    """Tags and positions are half of all values, and need no validator."""
    return isinstance(value, str) and (
        schema == {"const": value} or (schema.get("type") == "string" and schema.keys() <= _BARE)
    )


def faults(name: str, data: Any) -> Iterator[tuple[list[Any], str]]:
    """The path and a description of each way in which `data` breaks the schema of that name."""
    for error in _validator(name).iter_errors(data):
        path = list(error.absolute_path)
        where = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path).lstrip(".") or "The file"
        if error.validator == "additionalProperties":
            known = error.schema["properties"]
            for key in [key for key in error.instance if key not in known]:
                yield [*path, key], f'{where} has no use for "{key}".' + did_you_mean(key, known, "It takes")
        else:
            yield path, f"{where} {_describe(error)}"


def _describe(error: Any) -> str:
    wanted, found = error.validator_value, error.instance
    if error.validator == "required":
        return f"lacks {listed((key for key in wanted if key not in found), 'and')}."
    if error.validator == "type":
        return f"should be {listed(_TYPES[name] for name in ([wanted] if isinstance(wanted, str) else wanted))}."
    if error.validator == "enum":
        options = dict.fromkeys(map(str, wanted))
        return f"cannot be {str(found)[:40]!r}." + did_you_mean(str(found), options, "It can be")
    if error.validator in ("maxLength", "maxItems", "maximum", "minimum"):
        return f"is past the limit of {wanted:,}."
    if "description" in error.schema:
        return f"should be {error.schema['description']}."
    return f"is not right: {error.message[:200]}."
