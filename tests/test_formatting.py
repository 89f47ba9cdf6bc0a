import random
import re
from pathlib import Path

import pytest

from generated import Generator
from helpers import ROOT, answer, fault, run, write
from throwbook.base.problems import Report
from throwbook.editor.formatting import tidied
from throwbook.syntax import printer
from throwbook.syntax.blocks import parse_text

MESSY = '\n\nTask  aim “Take aim”# why   \n\t# first\n\tTHROW 2D for 8+  \n\n\n\n\tdm far:−2 if f( a ,b=1 )\n\t\tand c\n\ton success\n\t\tsay "a ,b"\n\t\t# inner\n\t# outer\n# end'
TIDY = 'task  aim "Take aim" # why\n  # first\n  throw 2D for 8+\n\n  DM far: -2 if f(a, b = 1)\n    and c\n  on success\n    say "a ,b"\n    # inner\n  # outer\n# end\n'


def meaning(text):
    report = Report()
    entries = parse_text(text, "", "a.rules", report).entries
    assert report.problems == []
    return [printer.as_text(entry) for entry in entries]


def roughened(text, chance):
    unit, lines = chance.choice(["\t", " ", "    ", "\u00a0\u00a0"]), []
    for number, line in enumerate(text.split("\n")):
        rest = line.lstrip()
        if '"' not in rest:
            rest = re.sub(", | = |-", lambda found: chance.choice({", ": [",", " ,  "], " = ": ["=", " =\t"], "-": "-−"}[found[0]]), rest)  # fmt: skip
        rest = re.sub(r"^(if|let|given|set)\b", lambda found: chance.choice([found[0], found[0].upper()]), rest)
        lines += chance.choice([[], [], ["", " ", ""], [f"{unit * chance.randrange(4)}# above {number}"]])
        ending = chance.choice(["", "  ", f"# beside {number}", f'\t# beside {number} ( " ,'])
        lines.append(unit * ((len(line) - len(line.lstrip())) // 2) + rest + ending)
    return "\n".join(lines)


def test_what_is_tidied():
    assert tidied(MESSY, "a.rules") == TIDY


@pytest.mark.parametrize("source", [*range(25), *sorted(ROOT.glob("rulesets/vehicle-combat/*.rules"))], ids=str)
def test_tidying_keeps_meaning_and_comments_and_is_done_at_once(source):
    text = Generator(source).pack() if isinstance(source, int) else source.read_text("utf-8")
    rough = roughened(text, random.Random(text))
    tidy = tidied(rough, "a.rules")
    assert meaning(tidy) == meaning(rough) == meaning(text)
    assert re.findall(r"# (?:above|beside).*", tidy) == re.findall(r"# (?:above|beside).*", rough)
    assert tidied(tidy, "a.rules") == tidy


def test_a_file_that_cannot_be_read_is_left_alone():
    assert fault(tidied, "tabel t\n", "a.rules").code == "syntax"
    write("a.rules", b"task t\n      thorw 2D")
    write("b.rules", b"value  x=1")
    found = answer("fmt .", status=1)
    assert ([each["file"] for each in found["problems"]], found["untidy"]) == (["a.rules"], ["b.rules"])
    assert Path("a.rules").read_bytes() == b"task t\n      thorw 2D"


def test_check_changes_nothing_and_windows_files_stay_so():
    def saved(text):
        return text.replace("\n", "\r\n").encode("utf-8-sig")

    path = Path(write("p/a.rules", saved(MESSY)))
    assert "a.rules is not tidy" in run("fmt --check p", status=1)
    assert path.read_bytes() == saved(MESSY)
    run("fmt p")
    assert path.read_bytes() == saved(TIDY)
    run("fmt --check p")


def test_a_link_in_a_folder_is_not_written_through():
    outside = Path(write("outside.rules", MESSY.encode()))
    write("p/a.rules", TIDY)
    Path("p/link.rules").symlink_to(outside.absolute())
    run("fmt p")
    assert outside.read_bytes() == MESSY.encode()
