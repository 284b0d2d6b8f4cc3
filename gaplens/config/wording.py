"""Turns pydantic's validation errors into messages about audit.toml, each with its remedy."""

from collections.abc import Mapping, Sized
from typing import Any

from pydantic import ValidationError

Finding = Mapping[str, Any]

_REMEDIES = {
    "missing": "it is needed. Add it",
    "too_long": "there are {count:,}, and the limit is {max_length:,}. Remove some",
    "too_short": "there are {count:,}. Give at least {min_length:,}",
    "string_too_short": "it is empty. Fill it in, or remove the line",
    "greater_than": "{input} is too small. Give more than {gt:g}",
    "greater_than_equal": "{input} is too small. Give {ge:g} or more",
    "less_than": "{input} is too large. Give less than {lt:g}",
    "less_than_equal": "{input} is too large. Give {le:g} or less",
    "finite_number": "give a finite number, not {input}",
    "value_error": "{error}",
}
_TYPES = {
    "string_type": "text in quotes",
    "int_type": "a whole number",
    "float_type": "a number",
    "bool_type": "true or false",
    "list_type": "a list",
    "dict_type": "a table",
    "model_type": "a table",
    "literal_error": "{expected}",
}


def problems(error: ValidationError, given: Mapping[str, Any]) -> list[str]:
    """One message for each faulty setting. Where a setting may have several types, pydantic
    reports an error for each of them, so those are merged."""
    by_setting: dict[str, list[Finding]] = {}
    for finding in error.errors():
        by_setting.setdefault(_setting(finding, given), []).append(finding)
    return [f"{setting}: {_remedy(findings)}" for setting, findings in by_setting.items()]


def _setting(finding: Finding, given: Any) -> str:
    """The setting's dotted name as the user wrote it. pydantic's path also has the names of types,
    and keys that appear when a shorthand such as `skin = "tone"` is expanded to a table."""
    path = []
    for part in finding["loc"]:
        if part in (given if isinstance(given, Mapping) else ()) or (
            isinstance(given, list) and isinstance(part, int)
        ):
            path.append(part)
            given = given[part]
    if finding["type"] == "missing":
        path.append(finding["loc"][-1])
    return ".".join(map(str, path)) or "top level"


def _remedy(findings: list[Finding]) -> str:
    for finding in findings:
        if finding["type"] in _REMEDIES:
            given = finding["input"]
            count = len(given) if isinstance(given, Sized) else None
            return _REMEDIES[finding["type"]].format(
                input=given, count=count, **finding.get("ctx", {})
            )
        if finding["type"] not in _TYPES:
            return finding["msg"]
    wanted = dict.fromkeys(_TYPES[each["type"]].format(**each.get("ctx", {})) for each in findings)
    return f"give {', or '.join(wanted)}"
