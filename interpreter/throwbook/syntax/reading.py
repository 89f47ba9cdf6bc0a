"""From the text of a rules file to its tree."""

from throwbook.base.problems import Report
from throwbook.syntax.blocks import parse_text
from throwbook.syntax.tree import File


def read_rules(text: str, pack: str, file: str, report: Report) -> File:
    """A `.rules` or `.rules.json` file. What cannot be read is reported, and left out."""
    if file.lower().endswith(".json"):
        # Only this needs jsonschema, which is slow to import.
        from throwbook.syntax.json_reading import parse_json

        return parse_json(text, pack, file, report)
    return parse_text(text, pack, file, report)
