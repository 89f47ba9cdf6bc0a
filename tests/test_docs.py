"""Runs the examples in the README and docs, each page in order in an empty folder.

```text file=NAME     is written to that file, and append=NAME is added to it
```console            has commands after `$ `, each followed by what it prints, with ... for anything
```python             is run
```text fails=CODE    is checked, and ```sh fails=CODE is run, and must give that problem code
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import throwbook
from helpers import ROOT, codes, draft, write
from throwbook.base import limits
from throwbook.base.problems import FIXES

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)(?: (\w+)=(\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def shell(command, environment):
    return subprocess.run(
        ["bash", "-c", command], env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ).stdout


def run_console(block, environment):
    for command, expected in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
        if command.startswith("export "):
            environment.update([command.removeprefix("export ").split("=")])
            continue
        printed = re.sub(r"\nSeed \d+\n$", "", shell(command, environment))
        pattern = ".*".join(map(re.escape, re.split(r"\.\.\.\n?", expected)))
        assert re.fullmatch(pattern, printed, re.DOTALL), f"$ {command}\n{printed}"
        assert "error:" in expected or not re.search("(?i)error:|Traceback", printed), printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page):
    environment = {
        **os.environ,
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONUTF8": "1",
    }
    text = page.read_text("utf-8")
    for language, verb, name, block in BLOCK.findall(text):
        if verb in ("file", "append"):
            write(name, (Path(name).read_text() if verb == "append" else "") + block)
        elif verb == "fails" and language == "sh":
            assert name in [
                found["code"] for found in json.loads(shell(block.strip() + " --json", environment))["problems"]
            ]
        elif verb == "fails":
            assert name in codes(throwbook.check(draft(block)))
        elif language == "console":
            run_console(block, environment)
        elif language == "python":
            exec(block, {})
    for target, anchor in re.findall(r"\]\(([^)#]+)(?:#([\w-]+))?\)", text):
        assert (page.parent / target).exists(), target
        assert not anchor or f"# {anchor.replace('-', ' ')}\n" in (page.parent / target).read_text("utf-8").lower(), (
            anchor
        )


def test_every_problem_code_has_an_example():
    assert set(re.findall(r"fails=(\S+)", (ROOT / "docs/problem-codes.md").read_text("utf-8"))) == set(FIXES)


def test_every_limit_is_stated():
    stated = "".join(page.read_text("utf-8") for page in PAGES)
    assert [
        name
        for name, value in vars(limits).items()
        if name.isupper() and not re.search(rf"(?<![\d,]){value:,}(?!,?\d)", stated)
    ] == []


def test_the_table_of_sections_names_every_rule_and_no_other():
    text = (ROOT / "docs/bundled-rules.md").read_text("utf-8")
    named = set(re.findall(r"`(\w+)`", text[text.index("## The vehicle post") : text.index("## Rulings")]))
    ruleset = throwbook.load(overlays=["called-shots", "personal-combat"])
    assert {rule.name for rule in ruleset.rules() if rule.sort != "procedure"} <= named
    assert named <= {definition.name for definition in ruleset.definitions}
