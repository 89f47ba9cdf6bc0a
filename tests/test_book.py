"""The book, the screen and the handout as wholes."""

import re
from pathlib import Path

import pytest

import throwbook
from helpers import GARDEN, answer, draft, pack, run, write
from throwbook.present.book.printing import as_markdown, changes_as_markdown
from throwbook.present.book.reading import layout_data


def book(file, options=""):
    run(f"book -o {file} {options}")
    return Path(file).read_text("utf-8")


def plain(markdown):
    return re.sub(r"\[([^][]*)\]\(#[\w-]+\)", r"\1", markdown).replace("\\", "").replace("**", "")


def handout(*house_rules):
    overlays = [draft(text, f"house{number}.rules") for number, text in enumerate(house_rules)]
    return plain(
        changes_as_markdown(throwbook.load(pack("garden", GARDEN)), throwbook.load("garden", overlays=overlays))
    )


@pytest.mark.parametrize("file", ["book.html", "book.md"])
def test_every_cross_reference_and_footnote_leads_somewhere(file):
    text = book(file, "--with stacking-speed-dms")
    assert "Contents" in text and "stacking-speed-dms" in text and "A gun can be lost only once." in text
    links = set(re.findall(r'(?:href="|\]\()#([\w-]+)', text))
    assert len(links) > 60 and links <= set(re.findall(r' id="([\w-]+)"', text))
    assert set(re.findall(r"(?<!^)\[\^(\d+)\]", text, re.M)) == set(re.findall(r"^\[\^(\d+)\]:", text, re.M))


def test_no_ruling_of_the_default_packs_is_lost(classic):
    text = plain(as_markdown(classic))
    rulings = [
        found for source in classic.checked.sources.values() for found in re.findall(r'ruling "([^"{]*)"', source)
    ]
    assert len(rulings) > 40 and [ruling for ruling in rulings if ruling not in text] == []


def test_what_one_bundled_pack_adds_to_another_is_marked(classic):
    assert re.search(r"(?i)recon.*\(changed by military-skills\)", plain(as_markdown(classic)))


def test_the_html_needs_no_other_file():
    assert not re.search(r'src=|url\(|@import|<link|href="[^#]', book("book.html"))


def test_a_rows_steps_are_a_list_under_its_table():
    text = plain(book("book.md", f"--rules {pack('garden', GARDEN)}"))
    assert "| 3-5 | Rain | 50% |" in text and "- 3-5 Rain: The target is now watered." in text
    assert "| Green | Ripe | Rotten |\n| --- | --- | --- |\n| 0 | +3 | -1 |" in text
    assert re.search(r"On a failure: Roll on Weather \((\d\.\d)\)\.[\s\S]*### \1 Weather", text)


def test_the_screen_has_conditions_and_effects_but_no_contents_or_rulings():
    garden = pack("garden", GARDEN + '  ruling "Ours."')
    text = plain(book("screen.md", f"--screen --rules {garden}"))
    assert "| 3-5 | Rain: The target is now watered. |" in text and "Not if the target's state is rotten." in text
    assert "Contents" not in text and "Ours." not in text


def test_the_screen_says_what_a_bag_starts_with():
    text = "kind bag\n  tokens: list of number = (1, 1, 5)\nkind rope\n  length: number = 3"
    screen = as_markdown(throwbook.load(draft(text)), True)
    assert "tokens (normally 1, 1 and 5)" in screen and "Rope" not in screen


def test_presets_are_one_table_with_what_they_inherit_and_their_defaults():
    text = """
        scale range: near, far
        kind bow
          pull: number = 1
          reach: number by range
          magic: flag = no
        preset short: bow "Short bow"
          reach = near: +1, far: -2
        preset long: short "Long bow"
          pull = 3
          reach.far = 0
          magic = yes
    """
    assert (
        "|  | Pull | Reach: Near | Reach: Far | Also |\n| --- | --- | --- | --- | --- |\n"
        "| Short bow | 1 | +1 | -2 |  |\n| Long bow | 3 | +1 | 0 | magic |"
    ) in plain(as_markdown(throwbook.load(draft(text))))


def chapters(*packs):
    text = as_markdown(throwbook.load(*packs))
    return re.findall(r"^###? [\d.]+ (.*)", text, re.M)


def test_chapters_follow_the_files_and_then_the_manifest():
    pack("a", "kind rope\nprocedure rest\n  result 1D")
    write("a/deep-water.rules", "procedure swim\n  result 1D\nprocedure dive\n  result 1D")
    assert chapters("a") == ["Deep water", "Swim", "Dive", "Main", "Rope", "Rest"]
    write("a/pack.yaml", "name: a\nchapters:\n  Gear: rope\n  Ashore: [dive, main.rules]\n  At sea: [deep-water.rules]")
    assert chapters("a") == ["Ashore", "Dive", "Rest", "At sea", "Swim", "Gear", "Rope"]
    write("b/pack.yaml", "name: b\nrequires: [a]\nchapters:\n  At sea: [rest]")
    assert chapters("b")[:5] == ["At sea", "Swim", "Rest", "Ashore", "Dive"]


def test_a_chapter_that_lists_nothing_known_is_reported():
    pack("a", "procedure swim\n  result 1D")
    write("a/pack.yaml", "name: a\nchapters:\n  Sea: [swum]")
    [found] = throwbook.check("a")
    assert (found.code, found.place.line) == ("unknown-name", 3) and "swim" in found.message


@pytest.mark.parametrize(
    ("house_rule", "expected"),
    [
        # Of the 36 throws of 2D, 15 make 8, 10 make 9 and 21 make 7. The best two of 3D make 8 in 147 of 216.
        ("amend tend\n  replace throw for 9+", ["The throw needs 9+, in place of 8+.", "42% → 28%"]),
        (
            "amend tend\n  replace throw 3D keep highest 2",
            ["Throw 3D (keep the highest 2), in place of 2D.", "42% → 68%"],
        ),
        ("amend tend\n  add DM sun: +1 if target.watered", ["DM +1 if the target is watered.", "42% → 58%"]),
        ("amend tend\n  remove DM tall", ["Removed: -1 if the target's height is 5 or more", "28% → 42%"]),
        ("amend tend\n  add succeed if natural is 12", ["It always succeeds if the natural roll is 12.", "0% → 3%"]),
        ("amend tend\n  add step luck after throw\n    if not succeeded\n      throw again", ["42% → 66%"]),
        ('amend weather\n  replace 3-4 rain\n  add 5 hail "Hail"', ["5 Hail.", "Rain 50% → 33%", "Hail 0% → 17%"]),
        ("amend weather\n  add DM west: +3", ["DM +3 for west.", "Dry 50% → 67%"]),
        ("replace value tall = 7", ["7, in place of 5."]),
        ("amend yield_of\n  replace cell ripe = 4", ["Ripe: 4, in place of 3."]),
        ("amend oak\n  replace height = 12", ["Height: 12, in place of 9."]),
        ("remove harvest", ["No longer used", "Harvest."]),
        ("task weed\n  throw 2D for 5+", ["New: Weed", "Throw 2D for 5+"]),
    ],
)
def test_the_handout_tells_each_change_and_its_odds(house_rule, expected):
    text = handout(house_rule)
    assert [part for part in expected if part not in text] == [], text
    assert "alive" not in text and "Not if" not in text


def test_the_handout_gives_each_house_rule_its_own_odds():
    first, second = handout("amend tend\n  replace throw for 9+", "amend tend\n  add DM sun: +1").split("\n## ")[1:]
    assert "42% → 28%" in first and "sun" not in first and "42% → 58%" in second and "9+" not in second


def test_the_note_of_a_rule_with_no_brief_words_is_told_once():
    assert handout('procedure rest\n  briefly ""\n  note "Once a day."\n  say "Zzz"').count("Once a day.") == 1


def test_a_change_to_every_task_is_told_once(classic):
    cold = draft("amend every task except lay_gas\n  add DM cold: -1")
    text = plain(changes_as_markdown(classic, throwbook.load(overlays=[cold])))
    assert text.count("-1 for cold") == 1 and "### Every task" in text and "Except “Fire gas rounds”." in text


def test_a_change_to_steps_gets_its_odds_from_a_worked_example():
    pack("a", "procedure fish\n  given bait: number\n  result catch if 1D at most bait else nothing")
    write("a/examples.yaml", "examples:\n- roll: fish\n  inputs: bait=3\n  dice: 1\n  result: catch")
    write("h.rules", "replace procedure fish\n  given bait: number\n  result catch if 1D below bait else nothing")
    assert "(bait 3): nothing 50% → 67%" in book("h.md", "--changes --rules a --with h.rules")


def test_the_handout_takes_its_house_rules_from_a_scene_and_needs_some():
    write("h.rules", "amend lay_gas\n  replace throw for 9+")
    run("scene new s.yaml --with h.rules")
    assert "58% → 28%" in book("h.md", "--changes --scene s.yaml")
    assert "No house rules" in run("book -o none.md --changes", 2)
    assert "one at a time" in run("book -o both.md --changes --screen --with h.rules", 2)


@pytest.mark.parametrize("options", ["", "--screen", "--changes"])
@pytest.mark.parametrize("file", ["book.html", "book.md"])
def test_a_packs_text_stays_text(file, options):
    nasty = "<script>x</script> [a](javascript:x) | ![i](y)"
    pack("base", "value v = 1")
    pack("a", f'table t "{nasty}"\n  note "{nasty} {{{{ 7*7 }}}}"\n  roll 1D\n  1-6 a "{nasty}"\n    reads "{nasty}"')
    write("a/pack.yaml", "name: a\ntitle: <script>\ndescription: <script>\nsource: <script>")
    text = book(file, f"--rules base --with a {options}")
    assert "javascript" in text and not re.search(r"(?<!\\)<script", text) and "49" not in text
    assert file.endswith("html") or not re.search(r"(?<!\\)\]\((?!#)", text)


def test_only_an_earlier_book_is_replaced():
    book("book.md", "--screen")
    assert "Contents" in book("book.md")
    assert "already exists" in run(f"book -o {write('notes.md', 'mine')}", 1)


def test_show_gives_prose_first_and_the_source_on_request():
    options = f"tend --rules {pack('garden', GARDEN)}"
    prose, source, data = run(f"show {options}"), run(f"show {options} --source"), answer(f"show {options}")
    assert "-1 if the target's height is 5 or more" in prose and "DM tall" not in prose and "Try: " in prose
    assert "DM tall: -1 if target.height at least tall" in source
    assert "Throw 2D for 8+\n" in data["prose"] and data["text"].startswith("task tend")


def test_each_figure_of_the_layout_leads_to_its_place_in_the_source():
    ruleset = throwbook.load(pack("garden", GARDEN))
    lines = Path("garden/main.rules").read_text().splitlines()
    [throw] = [
        item for item in layout_data(ruleset, ruleset.rule("tend"))["blocks"][0]["items"] if item["role"] == "throw"
    ]
    places = [piece["node"]["at"] for item in (throw, *throw["inside"]) for piece in item["words"] if piece["figure"]]
    assert [lines[at["line"] - 1][at["column"] - 1 : at["end_column"] - 1] for at in places] == ["2D", "8", "-1", "5"]
    assert [(dm["node"]["is"], dm["node"]["name"]) for dm in throw["inside"]] == [("DM", "skill"), ("DM", "tall")]


def test_tables_with_the_same_rows_have_each_their_own_chances():
    heads = ["roll 1D", "roll 1D", "roll 1D4", "roll 1D\n  DM lean: 1"]
    text = "".join(f"table t{n}\n  {head}\n  2- low\n  3+ high\n" for n, head in enumerate(heads))
    chances = re.findall(r"\d+%", as_markdown(throwbook.load(draft(text))))
    assert chances == ["33%", "67%", "33%", "67%", "50%", "50%", "17%", "83%"]
