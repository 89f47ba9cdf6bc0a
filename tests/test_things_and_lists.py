"""Fresh things, lists that change, defaults and `when`."""

from fractions import Fraction
from textwrap import dedent, indent

import pytest

from helpers import codes, fault, problems, roll, rules

F = Fraction

DEN = """
scale size: small, middling, big
choice stone: red, black
kind foe
  most: number at least 1 = 4
  hp: number from 0 to 9 = most
  size: size = small
  friend: optional foe
  scars: number by size = 0
  pouch: list of stone = ()
preset goblin: foe
preset chief: goblin
  most = 6
  size = big
preset orc: foe
  size = big
kind cage
  beast: foe = orc if no else goblin
  pack: list of foe = (goblin, goblin)
procedure hit
  given who: foe = goblin
  decrease who.hp by 3
  result who.hp
procedure mark
  given marks: number by size = 0
  given stones: list of stone = (red,)
  increase marks.big by 1
  put black in stones
  result marks.big * 10 + count of stones
procedure p
  given a: foe = goblin
  given b: foe = goblin
  given band: list of foe = (goblin, chief, orc)
"""


def doing(steps):
    return DEN + indent(dedent(steps).replace("; ", "\n").strip("\n"), "  ")


@pytest.mark.parametrize(
    ("steps", "result"),
    [
        # Each mention of a preset, and each default, is a fresh thing.
        ("result hit() + hit()", 2),
        ("result hit(goblin) + hit(goblin) + goblin.hp", 6),
        ("do hit(a); result a.hp * 10 + b.hp", 14),
        ("let x = new cage; let y = new cage; set x.beast.hp = 0; result y.beast.hp", 4),
        ("let x = new cage; set x.pack.1.hp = 0; result sum of x.pack.hp", 4),
        ("increase a.scars.big by 1; put red in a.pouch; result b.scars.big + count of b.pouch", 0),
        ("do mark(); result mark()", 12),
        ("let all = (); repeat 3 times;   put orc in all; do hit(all.2); result sum of all.hp", 9),
        ("result (new chief).hp", 6),
        # A thing is shared wherever it is put, and a list is copied.
        ("let same = a; do hit(same); result a.hp", 1),
        ("put a in band; do hit(a); result band.4.hp", 1),
        ("set a.friend = b; do hit(b); result a.friend.hp", 1),
        ("set a.friend = a; result a.friend.friend is a", True),
        ("set a = b; do hit(b); result a.hp", 1),
        ("let copy = band; take band.1 from copy; result count of band * 10 + count of copy", 32),
        ("let stones = (red, red); do mark(stones = stones); result count of stones", 2),
        ("set band = band where size is big; result count of band", 2),
        ("set band = (); result count of band", 0),
        # What is the same.
        ("result a is b", False),
        ("result a is not b and a is a", True),
        ("result a is goblin and a is not orc and a is not chief", True),
        ("result band.2 is goblin", True),
        ("result count of band where it is goblin", 2),
        ("result a is one of band", False),
        ("result band.3 is one of band", True),
        ("result a is one of (orc, goblin)", True),
        ("result orc is one of band", True),
        ("result a.size is not one of (middling, big)", True),
        ("result a.hp is between 4 and 9 and a.hp is between 0 and 4", True),
        ("result a.size is not between middling and big", True),
        ("result count of every foe", 5),
        ("result count of every goblin", 4),
        # Lists.
        ('let l = (1, 2, 1); take 1 from l; put 5 in l; result "{l.1}{l.2}{l.3}"', "215"),
        ("let l = (1,); take 7 from l; result count of l", 1),
        ("take goblin from band; result band.1 is chief", True),
        ("take chief from band; take chief from band; result count of band", 2),
        ("let l = (); put big in l; result highest of l", "big"),
        ("result count of size where it above small", 2),
        ("result 3 is one of ()", False),
        ("let l = (); repeat until sum of l 5+;   put 2 in l; result count of l", 3),
        ("let l = (); repeat until count of (l where it 2+) is 1;   put count of l in l; result sum of l", 3),
        # Bounds.
        ("increase a.hp by 99; result a.hp", 9),
        ("decrease a.hp by 99; result a.hp", 0),
        ("decrease a.hp by -1; result a.hp", 5),
        ("increase a.size by 1; result a.size", "middling"),
        ("decrease a.size by 1; result a.size", "small"),
        ("set a.most = 9; result a.hp", 4),
        # Loops.
        ("let n = 0; for each i in 2 to 4;   set n = n * 10 + i; result n", 234),
        ("let n = 0; for each i in a.hp to 3;   increase n by 1; result n", 0),
        ("let n = 0; for each s in size;   set n = n * 10 + rank of s; result n", 123),
        ("for each one in band;   put orc in band; result count of band", 6),
        ('let t = ""; for each f in band by highest size;   set t = "{t}{f} "; result t', "Chief Orc Goblin "),
        ('let t = ""; for each f in band by lowest hp;   set band.2.hp = 0;   set t = "{t}{f} "; result t', "Goblin Orc Chief "),
        ("let n = 0; for each i in (2, 3, 1) by lowest it;   set n = n * 10 + i; result n", 123),
    ],
)  # fmt: skip
def test_it_rolls_and_is_certain(steps, result):
    ruleset = rules(doing(steps))
    assert [roll(ruleset, "p").result for _ in range(2)] == [result] * 2
    assert ruleset.odds("p").chances == {result: 1}
    assert ruleset.simulate("p", rolls=3, seed=1).counts == {result: 3}


@pytest.mark.parametrize(
    ("steps", "faces", "result", "odds"),
    [
        (
            "let bag = (red, red, black); repeat 2 times;   pick 1 from bag as drawn;     take drawn from bag; result bag.1",
            (1, 1),
            "black",
            {"red": F(2, 3), "black": F(1, 3)},
        ),
        (
            "let all = (); repeat 1D2 times;   put new foe in all; pick 1 from all as one;   do hit(one); result all.1.hp",
            (2, 2),
            4,
            {1: F(3, 4), 4: F(1, 4)},
        ),
        ("let one = a if 1D 5+ else b; do hit(one); result a.hp", (5,), 1, {1: F(1, 3), 4: F(2, 3)}),
        ("set a.friend = a if 1D2 is 1 else orc; do hit(a.friend); result a.hp", (2,), 4, {1: F(1, 2), 4: F(1, 2)}),
        ("do hit(band[1D3]); result band.2.hp", (2,), 3, {3: F(1, 3), 6: F(2, 3)}),
        ("pick 1 from size as s;   result s", (3,), "big", dict.fromkeys(("small", "middling", "big"), F(1, 3))),
    ],
)  # fmt: skip
def test_things_that_depend_on_the_dice(steps, faces, result, odds):
    ruleset = rules(doing(steps))
    assert roll(ruleset, "p", *faces).result == result
    assert ruleset.odds("p").chances == odds


@pytest.mark.parametrize(
    ("text", "inputs", "result"),
    [
        ("given n: number = 2; given k: number by size = n + 1; result k.small + k.big", {"k.small": 1}, 4),
        ("given c: foe = a; result c.hp", {"a.hp": 5, "c.size": "big"}, 5),
        ("result a.hp", {"a.most": 7}, 7),
        ("result a.hp", {"a": "chief", "a.most": 7, "a.hp": 2}, 2),
        ("given pal: optional foe = a.friend; result pal is given", {}, False),
        ("given pal: optional foe = a.friend; result pal.hp", {"a.friend": "chief"}, 6),
        ("given all: list of foe = every orc; result count of all", {"a": "orc"}, 2),
    ],
)
def test_a_default_reads_what_is_above_it(text, inputs, result):
    ruleset = rules(doing(text))
    assert ruleset.roll("p", inputs, dice=()).result == result
    assert ruleset.odds("p", inputs).chances == {result: 1}


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("kind k\n  a: number = b\n  b: number = 1", "misplaced"),
        ("kind k\n  a: number = 1D", "misplaced"),
        ("kind k\n  a: number = 0\n  when low: a is 0\n    set a = 1D", "misplaced"),
        (doing("result new foe is new foe"), "type"),
        (doing("put 3 in band"), "type"),
        (doing("let l = (); put 1 in l; put red in l"), "type"),
        (doing("let s = red; increase s by 1"), "type"),
        (doing("result a.hp is between 9 and 4"), "backwards-range"),
        (doing("for each s in stone by highest it;   do hit()"), "type"),
    ],
)
def test_mistakes(text, code):
    assert codes(each for each in problems(text) if each.severity == "error") == [code]


WHEN = """
kind crew
  fallen: number = 0
  members: list of hero = 2
  when count_them: count of (members where down) above fallen
    set fallen = count of members where down

kind hero
  hp: number at least 0 = 2
  down: flag = no
  gone: flag = no
  when lost: down
    set gone = yes
  when falls: hp is 0 and not down
    set down = yes
    say "{it} falls."

procedure hurt
  given band: crew
  decrease band.members.1.hp by 1D3
  result band.members.1.down
"""


def test_when_is_tried_after_a_roll_and_never_in_it():
    ruleset = rules(WHEN)
    rolled = roll(ruleset, "hurt", 2)
    assert (rolled.result, rolled.state["band"]["members"][0]["down"]) == (False, True)
    assert "falls." in rolled.headline
    assert ruleset.odds("hurt").chances == {False: 1}
    assert ruleset.odds("hurt", of="band.members.1.down").chances == {True: F(2, 3), False: F(1, 3)}


def test_when_goes_once_through_the_kinds_and_lines_in_order():
    ruleset, question = rules(WHEN), '"{band.fallen} {band.members.1.gone}"'
    assert ruleset.odds("hurt", of=question).chances == {"0 no": 1}
    assert ruleset.odds("hurt", {"band.members.1.hp": 0}, of=question).chances == {"1 yes": 1}
    assert roll(ruleset, "hurt band.members.1.hp=0", 1).result is True


def test_digits_give_several_fields_in_one_word():
    ruleset = rules(
        "kind world\n  size: number = 0\n  air: number = 0\n  digits code: size, air\n"
        "procedure p\n  given w: world\n  result w.size * 100 + w.air"
    )
    assert roll(ruleset, "p w.code=7A").result == 710
    assert ruleset.odds("p", {"w.code": "C0"}).chances == {1200: 1}
    assert fault(roll, ruleset, "p w.code=7A1").code == "bad-input"
