import zipfile

import pytest

import throwbook
from helpers import codes, fault, pack, problems, roll, rules, run, write
from throwbook.base import limits

ALIAS_BOMB = "a0: &a0 [x, x, x]\n" + "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12))
PAST = {
    "file size": "# " + "x" * limits.FILE_BYTES,
    "line length": "value v = " + "1 + " * 6000 + "1",
    "expression nesting": "value v = " + "-(1 + " * 60 + "1" + ")" * 60,
    "block nesting": "procedure p\n" + "".join("  " * level + "if yes\n" for level in range(1, 30)),
    "dice count": "value v = 1001D",
    "dice sides": "value v = 1D10001",
    "number": "value v = 1000000001",
    "digits": "value v = " + "9" * 5000,
    "name": "value " + "v" * 101 + " = 1",
    "text": 'value v = "' + "x" * 10001 + '"',
    "list length": "kind k\nkind l\n  ks: list of k = 1001",
    "chain of values": "".join(f"value v{n} = v{n + 1}\n" for n in range(200)) + "value v200 = 1",
    "a kind inside itself": "kind k\n  inner: k",
    "things": "kind a\nkind b\n  x: list of a = 1000\nkind c\n  x: list of b = 1000",
    "lines": "#\n" * (limits.LINES + 1),
    "words": ("value v = " + "1+" * 20 + "1\n") * 25_000,
    "changes": "task t\n  throw 2D for 8+\namend t\n" + "".join(f"  add DM d{n}: 1\n" for n in range(1500)),
    "chain of presets": "kind p0\n" + "".join(f"preset p{n + 1}: p{n}\n" for n in range(40)),
    "problems": "?\n" * 2000,
}


@pytest.mark.parametrize("what", PAST)
def test_checking_refuses(what):
    assert "limit" in codes(problems(PAST[what]))


@pytest.mark.parametrize(
    "manifest", [ALIAS_BOMB, "name: " + "[" * 5000, "# " + "x" * limits.YAML_BYTES], ids=["aliases", "nesting", "size"]
)
def test_yaml_limits(manifest):
    write("a/pack.yaml", manifest)
    assert codes(throwbook.check("a")) == ["limit"]


@pytest.mark.parametrize(
    "text", ["[" * 100_000, '{"entries": ' + '{"a": ' * 100 + "1" + "}" * 101, "9" * 5000], ids=len
)
def test_json_limits(text):
    assert fault(throwbook.load, write("a.rules.json", text)).code == "limit"


@pytest.mark.parametrize(
    ("count", "size"), [(1, limits.FILE_BYTES + 1), (5, limits.FILE_BYTES), (limits.PACK_FILES, 0)]
)
def test_zip_limits(count, size):
    with zipfile.ZipFile("a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("pack.yaml", "name: a")
        for number in range(count):
            archive.writestr(f"{number}.rules", "\n" * size)
    assert codes(throwbook.check("a.zip")) == ["limit"]


@pytest.mark.parametrize(
    "body",
    [
        "  repeat 1000000000 times\n    set n = 1",
        "  result (n * 2000)D",
        "  repeat 100 times\n    set n = n * 10",
        "  repeat 100 times\n    set n = n + n",
        '  let t = "x"\n  repeat 100 times\n    set t = "{t}{t}"',
        "  result count of ks where count of (ks where 1 is 1) above 0",
    ],
)
def test_rolling_refuses(body):
    ruleset = rules(f"kind k\nprocedure p\n  given n: number = 1\n  given ks: list of k = 1000\n{body}")
    assert fault(ruleset.roll, "p").code == fault(ruleset.simulate, "p").code == "limit"


def test_values_that_double_are_each_worked_out_once():
    doubling = "value v0 = 1\n" + "".join(f"value v{n + 1} = v{n} + v{n}\n" for n in range(25))
    assert rules(f"{doubling}procedure p\n  result v25").roll("p").result == 2**25


def test_a_runaway_shows_its_chain():
    ruleset = rules(
        "procedure ping\n  given n: number = 0\n  if n at least 0\n    do pong(n)\nprocedure pong\n  given n: number\n  do ping(n)"
    )
    assert "ping > pong > ping" in fault(ruleset.roll, "ping").message


def test_depth_counts_nesting_and_not_siblings():
    ruleset = rules("table leaf\n  roll 1D\n  1-6 a\ntable root\n  roll 1D\n  1-6 many\n" + "    do leaf()\n" * 200)
    assert len(roll(ruleset, "root", *[1] * 201).dice) == 201


def test_a_call_inside_many_blocks_can_go_as_deep_as_the_limit():
    blocks = "".join(f"{'  ' * level}if n above 0\n" for level in range(1, 8))
    ruleset = rules(f"procedure p\n  given n: number\n{blocks}{'  ' * 8}do p(n - 1)\n  result n")
    assert ruleset.roll("p", {"n": limits.CALL_DEPTH - 1}).result == limits.CALL_DEPTH - 1


def test_inputs_have_limits_too():
    assert "limit" in run("roll walk_minefield team=99999999", 1)
    assert "limit" in run("roll lay_gas who.DEX=99999999999", 1)


@pytest.mark.parametrize(
    "command",
    [
        "list",
        "show t",
        "roll t -v",
        "odds t",
        "simulate t",
        "odds t --csv",
        "diff --against b",
        "check a",
        "list --packs",
    ],
)
def test_escapes_in_a_pack_are_printed_harmlessly(command):
    nasty = "\x1b]0;owned\x07\x9b2J\u202e[bold]"
    pack(
        "a",
        f'value unused "{nasty}" = 1\ntable t "{nasty}"\n  note "{nasty}"\n  roll 1D\n  1-6 x "{nasty}"\n    result "{nasty}"',
    )
    write("a/pack.yaml", 'name: a\ndescription: "\\e]0;owned\\a[bold]"')
    pack("b", "table t\n  roll 1D\n  1-6 x")
    output = run(f"{command} --rules a", color=True)
    assert "[bold]" in output
    assert not set(output) & set("\x1b\x07\x9b\u202e")
