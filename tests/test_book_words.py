"""An author's own words: filled in from the rule, and never left to go stale."""

import pytest

import throwbook
from helpers import draft, pack, problems, rules, run
from throwbook.present.book.printing import as_markdown
from throwbook.present.book.reading import prose_text
from throwbook.syntax import printer

SEA = """
kind sailor
  hurt: number = 0
  wet: flag = no
    briefly "has been overboard"

value burn = 3D
value bruise = 1D

task dodge "Dodge"
  helper
  given who: sailor
  throw 2D for 8+
  DM wet: +1 if who.wet
  on failure
    increase who.hurt by burn

table mishap "Mishap"
  given who: sailor
  roll 1D
  1-3 fire "Fire"
    reads "Throw {throw of dodge} or take {burn}."
    briefly "{burn} unless {target number of dodge}."
    do dodge(who)
  4-5 fall "A fall"
    reads "A knock, and 2 more for the shame."
    step knock
      ruling "Decks are hard."
      increase who.hurt by bruise
    increase who.hurt by 2
  6   wave "A wave"
    reads ""
    set who.wet = yes

task climb "Climb"
  given who: sailor
  given night: flag = no
    briefly "it is night"
  require dry: not who.wet else "No."
    reads "Dry hands only."
  throw 2D for 7+
  DM night: -2 if night
    reads "in the dark"
  DM day: +1 if not night
  on failure
    reads "See {mishap as what goes wrong} for {who}."
    do mishap(who)
"""
FIRE = "Throw 2D for 8+ (+1 if the sailor has been overboard) or take 3D."
FALL = "A knock, and 2 more for the shame."


def sea(*house_rules):
    overlays = [draft(text, f"house{number}.rules") for number, text in enumerate(house_rules)]
    return throwbook.load(pack("sea", SEA), overlays=overlays)


def told(rule, *house_rules):
    ruleset = sea(*house_rules)
    return prose_text(ruleset, ruleset.rule(rule))


def test_words_stand_for_their_lines_and_keep_the_rulings_under_them():
    text = told("mishap")
    assert throwbook.check("sea") == []
    assert f"1-3 Fire: {FIRE}\n4-5 A fall: {FALL} [1]\n\n[1] Ruling: Decks are hard." in text
    assert told("climb").splitlines() == [
        "Dry hands only.",
        "Throw 2D for 7+",
        "  -2 in the dark",
        "  +1 if it is not night",
        "On a failure: See what goes wrong for the sailor.",
    ]


def test_the_screen_takes_the_brief_words_or_else_the_full_ones():
    text = as_markdown(sea(), True)
    assert "| Fire: 3D unless 8+. |" in text and f"| A fall: {FALL} |" in text


@pytest.mark.parametrize(
    ("house_rule", "sentence"),
    [
        ("replace value burn = 4D", "or take 4D [house0]."),
        ("amend dodge\n  replace throw for 9+", "Throw 2D for 9+ [house0] (+1"),
        ("amend every task\n  add DM cold: -1", "overboard; -1 for cold [house0]) or take 3D."),
        ("amend dodge\n  remove DM wet", "Throw 2D for 8+ or take 3D."),
    ],
)
def test_a_house_rule_changes_the_sentence(house_rule, sentence):
    assert sentence in told("mishap", house_rule).replace("house0.rules", "house0")


@pytest.mark.parametrize(
    ("house_rule", "old_words", "shown"),
    [
        ("replace value bruise = 2D", FALL, "Add 2D"),
        ("amend mishap\n  replace step knock\n    increase who.hurt by 9", FALL, "Add 9"),
        ("amend mishap\n  remove step knock", FALL, "Removed: the step “knock”"),
        ("amend mishap\n  add to step knock\n    set who.wet = yes", FALL, "overboard"),
        ("amend mishap\n  replace 4-5 fall\n    increase who.hurt by 9", FALL, "Add 9"),
        ("amend dodge\n  replace on failure\n    increase who.hurt by 9", "or take", "Add 9"),
        ("amend dodge\n  remove on failure", "or take", "Dodge"),
        ("replace task dodge\n  helper\n  given who: sailor\n  throw 2D for 5+", "or take", "Dodge"),
    ],
)
def test_words_give_way_when_what_they_stand_for_is_changed(house_rule, old_words, shown):
    text = told("mishap", house_rule)
    assert old_words not in text and shown in text


@pytest.mark.parametrize("row", ["fall", "wave"])
def test_steps_added_at_the_end_are_shown_after_the_words(row):
    text = told("mishap", f"amend mishap\n  add to {row}\n    increase who.hurt by 9")
    assert FALL in text and "Add 9 to the sailor's hurt. [house0" in text


def test_a_row_that_only_moves_keeps_its_words():
    assert f"1-2 Fire: {FIRE}" in told("mishap", "amend mishap\n  replace 1-2 fire\n  replace 3-5 fall")


def test_an_overlay_gives_new_words_with_its_change_or_alone():
    change = 'amend mishap\n  add to fall\n    reads "A knock, and 9 more."\n    increase who.hurt by 9'
    assert "A fall: A knock, and 9 more." in (text := told("mishap", change)) and "Add 9" not in text
    assert "-2 de noche" in told("climb", 'amend climb\n  add to DM night\n    reads "de noche"')


def test_new_full_words_do_not_revive_old_brief_ones():
    change = 'amend dodge\n  remove on failure\namend mishap\n  add to fire\n    reads "Only smoke."'
    assert "| Fire: Only smoke. |" in as_markdown(sea(change), True)


def test_a_rules_words_leave_its_conditions_throw_and_added_steps():
    base = 'task t\n  reads "Tire."\n  given n: number\n  require n 1+ else "No."\n  say "Old."\n  throw 2D for 8+'
    ruleset = throwbook.load(pack("a", base), overlays=[draft('amend t\n  add step s\n    say "New."')])
    lines = prose_text(ruleset, ruleset.rule("t")).splitlines()
    assert lines[:3] == ["Only if the n is 1 or more.", "Tire.", "Throw 2D for 8+"] and lines[3].startswith("New. [")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("Take {burm}.", "{burm} names nothing here. Did you mean burn?"),
        ("Throw {throw}.", "{throw} names nothing"),
        ("At {DM cold}.", "{DM cold} names nothing"),
        ("Take 3D.", "These words say 3D"),
        ("Take {burn} and 5.", "These words say 5"),
        ("Take {burn as 3D}.", "with no `as`"),
    ],
)
def test_check_reports_words_at_fault_and_the_book_does_without_them(words, message):
    text = f'value burn = 4D\nprocedure p\n  result burn + 2\n    reads "{words}"'
    [found] = problems(text)
    assert (found.code, found.severity, found.place.line) == ("stale-words", "warning", 4) and message in found.message
    ruleset = rules(text)
    assert prose_text(ruleset, ruleset.rule("p")) == "The result is 4D + 2.\n"


@pytest.mark.parametrize(
    "text",
    [
        'kind k\n  n: number = 0\n  show n: "{n}"\n    reads "Its n."',
        'procedure p\n  if 1D is 1\n    reads ""\n    result 1',
    ],
)
def test_words_that_would_be_printed_nowhere_are_reported(text):
    assert [found.code for found in problems(text)] == ["misplaced"]


def test_a_presets_words_end_its_row():
    text = 'kind k\n  n: number = 0\npreset a: k\n  reads "rare"\n  n = 1\npreset b: k\n  reads ""\n  n = 2'
    assert "| A | 1 | rare |\n" in (book := as_markdown(rules(text))) and "| B |" not in book


def test_a_house_rule_is_not_blamed_for_words_that_it_outdates():
    assert throwbook.check(draft("amend dodge\n  remove on failure\nremove burn"), rules=[pack("sea", SEA)]) == []


def test_the_new_words_are_still_names():
    text = """
        scale manner: reads, briefly
        kind book
          reads: number = 2
          briefly = reads + 1
        lookup pages: number by manner
          reads: 1
          briefly: 2
        table reads
          given it: book
          roll it.briefly + pages(briefly)
          4- reads "Reads"
          5+ briefly "Briefly"
    """
    assert rules(text).roll("reads").result == "briefly"


def test_words_are_printed_as_typed_and_survive_the_json_form():
    ruleset = sea()
    assert 'reads "Throw {throw of dodge} or take {burn}."' in printer.as_text(
        ruleset.written(ruleset.rule("mishap")).definition
    )
    run("export json --rules sea -o out.rules.json")
    assert FIRE in run("show mishap --rules out.rules.json")
