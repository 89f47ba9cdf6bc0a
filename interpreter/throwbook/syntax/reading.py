"""From the text of a rules file to its tree."""

from throwbook.base.problems import Report
from throwbook.syntax.blocks import parse_text
from throwbook.syntax.tree import File


def is_json(file: str) -> bool:
    return file.lower().endswith(".json")


def read_rules(text: str, pack: str, file: str, report: Report, first_line: int = 1) -> File:
    """A `.rules.json` file, or a `.rules` file from some line on. What cannot be read is reported, and left out."""
    if is_json(file):
        # Only this needs jsonschema, which is slow to import.
        from throwbook.syntax.json_reading import parse_json

        return parse_json(text, pack, file, report)
    return parse_text(text, pack, file, report, first_line)
