import re

from helpers import ROOT

STAGES = """
    version limits tree problems parse packs layer resolve checks roll odds cache pipeline ruleset loading
    describe comparing varying testing writing starting render scene book exchange web cli __init__ __main__
""".split()  # noqa: SIM905


def test_imports_run_one_way():
    package = ROOT / "interpreter/throwbook"
    for file in package.rglob("*.py"):
        stage = file.relative_to(package).parts[0].removesuffix(".py")
        imports = re.findall(r"from throwbook\.(\w+)|from throwbook import (.*)", file.read_text("utf-8"))
        used = {name for dotted, listed in imports for name in re.findall(r"\w+", dotted or listed)}
        assert used <= set(STAGES[: STAGES.index(stage) + 1]), file
