"""What a scene keeps for the referee: lists, shared things, defaults, groups and titles."""

from pathlib import Path

import pytest

from helpers import answer, fault, run, write
from throwbook.scene.scene import Scene

CAMP = """
choice token: coin, gem

kind scout
  STR: number at least 0 = 7
  END: number at least 0 = 7
  digits code: STR, END
  stamina: number = END * 2
  wounds: number from 0 to 20 = 0
  luck: number = 0
  down: flag = no
  blow: dice = 1D
  friend: optional scout
  purse: list of token = ()
  scores: list of number = ()
  when falls: wounds at least 10 and not down
    set down = yes
    say "{it} falls."

preset veteran: scout "Veteran"
  luck = 2

kind book
  title: text = "?"

kind camp
  scouts: list of scout = ()
  guard: optional scout

procedure strike "Strike"
  given who: scout
  given target: scout
  refuse "{who} is down." if who.down
  increase target.wounds by who.blow
  result hit

procedure loot
  given who: scout
  put gem in who.purse
  put 1D in who.scores

procedure recruit
  given camp: camp
  put veteran in camp.scouts

procedure enrol
  given camp: camp
  given who: scout
  put who in camp.scouts

procedure post
  given camp: camp
  set camp.guard = camp.scouts.1

procedure pair
  given camp: camp
  set camp.scouts.1.friend = camp.scouts.2
  set camp.scouts.2.friend = camp.scouts.1

procedure head_count
  given scouts: list of scout
  result count of scouts

procedure dare
  given who: scout
  ask bold: flag = no "Go on?"
  set who.luck = 5 if bold else 1
"""


@pytest.fixture(autouse=True)
def _scene(_in_scratch_folder, monkeypatch):
    monkeypatch.setenv("THROWBOOK_SCENE", "s.yaml")
    run(f"scene new --rules {write('camp.rules', CAMP)}")
    run("scene add ann,bo scout")


def things():
    return answer("scene show")["things"]


def text():
    return Path("s.yaml").read_text()


def by_hand(lines):
    write("s.yaml", text() + lines)


def last_entry():
    return answer("scene log")["log"][-1]


def test_lists_and_dice_are_remembered():
    run("scene set ann blow=2d4+1 purse=coin")
    run("roll loot who=ann --dice 4")
    run("roll loot who=ann --dice 2")
    run("roll strike who=ann target=bo --dice 4,3")
    assert (things()["ann"]["purse"], things()["ann"]["scores"]) == (["coin", "gem", "gem"], [4, 2])
    assert things()["bo"]["wounds"] == 8


def test_fresh_things_in_a_list_stay_apart():
    run("scene add base camp scouts=ann")
    run("roll recruit camp=base")
    run("roll recruit camp=base")
    run("roll strike who=ann target=base.scouts.3 --dice 5")
    assert [(each["luck"], each["wounds"]) for each in things()["base"]["scouts"]] == [(0, 0), (2, 0), (2, 5)]
    assert "that list has 3" in run("roll strike who=ann target=base.scouts.4", 1)


def test_a_rule_may_list_a_thing_twice_and_a_referee_may_not():
    assert "lists ann twice" in run("scene add base camp scouts=ann,ann", 1)
    run("scene add base camp scouts=ann")
    run("roll enrol camp=base who=ann")
    assert "scouts: ann, ann" in run("scene show base")


def test_the_file_takes_no_path_for_a_thing():
    by_hand("  base: {is: camp, guard: base.scouts.1, scouts: 2}\n")
    assert "a name of its own" in run("scene show", 1)


def test_a_nameless_thing_held_twice_stays_one_thing():
    run("scene add base camp scouts=2")
    assert "joins the scene as scout_1" in run("roll post camp=base")
    run("scene set base.guard.wounds=3")
    assert [each["wounds"] for each in things()["base"]["scouts"]] == [3, 0]


def test_nameless_things_in_a_circle_stay_a_circle():
    run("scene add base camp scouts=2")
    run("roll pair camp=base")
    first, second = Scene("s.yaml").view().things["base"].fields["scouts"]
    assert first.fields["friend"] is second and second.fields["friend"] is first


def test_a_default_that_reads_a_field_is_pinned_once_saved():
    run("scene add cy scout END=4")
    by_hand("  di: {is: scout, END: 3}\n")
    write("s.yaml", text().replace("END: 3", "END: 5").replace("END: 4", "END: 1"))
    assert (things()["cy"]["stamina"], things()["di"]["stamina"]) == (8, 10)
    run("scene set di END=9")
    assert things()["di"]["stamina"] == 10


def test_when_lines_follow_an_edit_and_are_undone_with_it():
    before = text()
    assert "ann falls." in run("scene set ann wounds=12")
    assert ("down: yes" in text(), last_entry()["lines"]) == (True, ["ann falls."])
    run("scene undo")
    assert text() == before


def test_a_hand_edit_is_shown_as_settled_and_not_saved_by_looking():
    by_hand("  cy: {is: scout, wounds: 11}\n")
    assert (things()["cy"]["down"], "down" in text()) == (True, False)


def test_a_digits_word_stays_right():
    assert "code 9A" in run("scene add cy scout code=9a")
    assert "code 3A" in run("scene set cy STR=3")
    assert ("code: 3A" in text(), "STR" in text()) == (True, False)
    assert "code ?A" in run("scene set cy STR=40")
    assert things()["cy"]["STR"] == 40
    assert "code 77" in run("scene set cy code=77")
    assert "code 77" in run("scene set ann code=77") and "code" not in run("scene show bo")
    by_hand("  di: {is: scout, END: 2, code: B5}\n")
    assert (things()["di"]["STR"], things()["di"]["END"]) == (11, 2)


@pytest.mark.parametrize("written", ["guard: veteran", "scouts: [bo, veteran]", "scouts: 'bo, veteran'"])
@pytest.mark.parametrize("count", ["", "--count 2"])
def test_a_new_name_leaves_a_bare_preset_alone(written, count):
    by_hand(f"  base: {{is: camp, {written}}}\n")
    before = things()["base"]
    run(f"scene add veteran scout luck=9 {count}")
    assert things()["base"] == before


def test_a_new_name_leaves_the_last_roll_alone():
    run("roll strike who=ann target=veteran --dice 1")
    run("scene add veteran scout")
    run("scene again --dice 6")
    assert things()["veteran"]["wounds"] == 0


def test_adding_and_subtracting():
    run("scene set ann wounds+=5 luck-=2 purse+=gem,coin")
    run("scene set ann wounds += 3 purse-=gem")
    assert [things()["ann"][key] for key in ("wounds", "luck", "purse")] == [8, -2, ["coin"]]
    assert "ann.wounds stops at 0" in run("scene set ann wounds-=9")
    run("scene add cy scout END=3 stamina+=1")
    assert things()["cy"]["stamina"] == 7
    assert "not a number or a list" in run("scene set ann down+=1", 1)


@pytest.mark.parametrize(("value", "relative"), [("+5", "wounds+=5"), ("-5", "wounds-=5"), ("−5", "wounds-=5")])
@pytest.mark.parametrize("command", ["scene set ann ", "scene add cy scout ", "roll loot who=ann who."])
def test_a_signed_number_is_refused_with_both_spellings(command, value, relative):
    refusal = run(f"{command}wounds={value}", 1)
    assert relative in refusal and "wounds=5" in refusal
    run(f"{command}luck={value}")


def test_a_title_stands_beside_the_name():
    assert "Sgt. Kane" in run("scene set ann title='Sgt. Kane'")
    assert "Sgt. Kane falls." in run("roll strike who=bo target=ann target.wounds=9 --dice 1")
    assert last_entry()["account"] == "Strike (who: bo; target: Sgt. Kane)"
    run("scene add tome book title=Maps")
    assert (things()["tome"]["title"], Scene("s.yaml").view().things["tome"].title) == ("Maps", "tome")


def test_a_group_is_kept_right():
    before = text()
    run("scene add squad scout luck=1 --count 3")
    run("scene add base camp scouts=ann,squad")
    run("scene set squad luck+=1")
    run("scene remove squad2")
    assert answer("scene show")["groups"] == {"squad": ["squad1", "squad3"]}
    assert [each["luck"] for each in things()["base"]["scouts"]] == [0, 2, 2]
    assert list(answer("scene show squad")["things"]) == ["squad1", "squad3"]
    assert answer("roll head_count scouts=squad,bo")["result"] == 3
    run("scene remove squad")
    assert ("groups" in text(), list(things())) == (False, ["ann", "bo", "base"])
    run("scene undo 6")
    assert text() == before


def test_each_able_member_rolls_in_turn_as_one_entry():
    run("scene add squad scout --count 3")
    run("scene set squad2 down=yes")
    before = text()
    shown = run("roll strike who=squad target=ann --dice 6,5")
    assert "squad2 is down." in shown and "Ann falls." in shown
    assert (things()["ann"]["wounds"], last_entry()["results"]) == (11, {"squad1": "hit", "squad3": "hit"})
    run("scene undo")
    assert text() == before


def test_a_volley_counts_whole_or_not_at_all():
    before = text()
    run("roll strike who=ann,bo target=ann --dice 6", 1)
    run("roll strike who=ann,bo target=ann --dice 6,6,6", 1)
    assert "Only one input" in run("roll strike who=ann,bo target=ann,bo", 1)
    assert text() == before
    assert "takes one thing" in fault(Scene("s.yaml").roll, "loot", {"who": "ann,bo"}).message
    run("scene set ann,bo down=yes")
    assert "bo is down." in run("roll strike who=ann,bo target=ann", 1)


def test_a_volley_with_real_dice_and_questions():
    run("roll strike who=ann,bo target=ann --ask", input="2\n3\n")
    run("roll dare who=ann,bo --ask", input="yes\nno\n")
    assert (things()["ann"]["wounds"], things()["ann"]["luck"], things()["bo"]["luck"]) == (5, 5, 1)


@pytest.mark.parametrize("dice", ["--dice 1", "--ask"])
def test_a_change_outside_the_scene_is_said_not_to_be_kept(dice):
    assert "not kept: Veteran" in run(f"roll strike who=ann target=veteran {dice}", input="1\n")
    assert "not kept" not in run(f"roll strike who=veteran target=ann {dice}", input="1\n")


def test_the_log_keeps_answers_and_plain_dice():
    run("roll dare who=ann --answer bold=yes")
    assert last_entry()["answers"] == [{"name": "bold", "answer": True, "by_default": False}]
    run("roll 2d6+1 --dice 3,4")
    assert (last_entry()["summary"], last_entry()["result"]) == ("2d6+1", 8)
    assert answer("scene again --dice 1,1")["result"] == 3


@pytest.mark.parametrize(("who", "shooters"), [("kane", ["kane"]), ("pair", ["pair1", "pair2"])])
def test_a_field_of_a_thing_that_is_filled_in_is_given_once(who, shooters):
    run("scene new g.yaml --example evening --with ammunition")
    run("scene add g.yaml pair character weapon=autorifle --count 2")
    first = run(f"roll shoot who={who} target=squad1 range=long weapon.rounds=8 --dm -20 --scene g.yaml")
    assert "The scene keeps weapon.rounds=8." in first
    run("scene again g.yaml --dm -20")
    # An autorifle's burst is 4.
    assert [answer("scene show g.yaml")["things"][each]["weapon"]["rounds"] for each in shooters] == [0] * len(shooters)


def test_a_field_of_a_preset_is_given_again():
    run("scene new g.yaml --example evening --with ammunition")
    line = "who.weapon=autorifle weapon.rounds=8 target=squad1 range=long"
    assert "scene keeps" not in run(f"roll shoot {line} --dm -20 --scene g.yaml")
    assert "rounds: 8 -> 4" in run("scene again g.yaml --dm -20")


def test_a_range_goes_with_its_thing():
    run("scene new g.yaml --example evening")
    for target in ("car1", "car2"):
        run(f"roll attack jo {target} long --dm -20 --scene g.yaml")
    run("scene remove g.yaml CAR1")
    assert "car1" not in Path("g.yaml").read_text()
    run("scene add g.yaml car1 tank")
    assert "needs range" in run("roll attack jo car1 --scene g.yaml", 1)
    assert "so it is long" in run("roll attack jo car2 --dm -20 --scene g.yaml")


def test_a_newcomer_leaves_the_records_that_already_have_its_name():
    write("debts.rules", 'kind debt\n  helper to: text = ""\nkind hero\n  helper debts: list of debt = ()\n')
    write("g.yaml", "format: 1\nrules: [debts.rules]\nthings:\n  al: {is: hero, debts: [{to: bo}]}\n")
    run("scene add g.yaml bo hero")
    assert "{to: bo}" in Path("g.yaml").read_text()


def test_only_what_the_rules_keep_for_themselves_forgets_a_name():
    lines = ['helper foe: text = ""', "helper met: list of text = ()", 'motto: text = ""']
    write("camp.rules", CAMP.replace("kind scout\n", "kind scout\n" + "".join(f"  {line}\n" for line in lines)))
    run("scene add base camp scouts=1 scouts.1.foe=bo scouts.1.met=ann,bo scouts.1.motto=bo")
    run("scene remove bo")
    [scout] = Scene("s.yaml").view().things["base"].fields["scouts"]
    assert [scout.fields[each] for each in ("foe", "met", "motto")] == ["", ("ann",), "bo"]


def test_a_default_that_reads_a_field_never_moves_with_an_edit():
    write("camp.rules", CAMP.replace("  luck: n", "  price: number by token = STR\n  luck: n"))
    by_hand("  base: {is: camp, guard: veteran}\n  cy: {is: scout}\n")
    run("scene set base.guard.END=1 cy.STR=2")
    assert things()["base"]["guard"]["stamina"] == 14
    assert answer("odds loot who=cy --of who.price.gem")["odds"] == {"7": "1"}


HEROES = """
value base = 2
kind hero
  build: number = 5
  health: number = build * base
kind band
  members: list of hero = 2
"""


def test_a_default_of_a_pack_that_is_off_stays_as_it_was_saved():
    write("luck.rules", "amend hero\n  add luck: number = build\n")
    run(f"scene new g.yaml --rules {write('heroes.rules', HEROES)}")
    run("scene add g.yaml al hero")
    run("scene add g.yaml bo hero --with luck.rules")
    run("scene set g.yaml al build=8")
    assert answer("scene show g.yaml --with luck.rules")["things"]["al"]["luck"] == 5


@pytest.mark.parametrize("edit", ["add g.yaml crew band", "set g.yaml al health=10"])
def test_a_default_that_was_saved_stays_under_a_house_rule(edit):
    write("big.rules", "replace value base = 3\n")
    write("g.yaml", f"format: 1\nrules: [{write('heroes.rules', HEROES)}]\nthings:\n  al: {{is: hero}}\n")
    run(f"scene {edit}")
    shown = answer("scene show g.yaml --with big.rules")["things"]
    heroes = shown["crew"]["members"] if "crew" in edit else [shown["al"]]
    assert {hero["health"] for hero in heroes} == {10}


@pytest.mark.parametrize("who", ["squad", "squad1,ann"])
@pytest.mark.parametrize("command", ["odds", "simulate", "roll -n 2", "diff --with more.rules"])
def test_several_are_refused_plainly_where_one_is_wanted(command, who):
    write("more.rules", "value spare = 1")
    run("scene add squad scout --count 3")
    assert "Name one, as in who=squad1." in run(f"{command} loot {who}", 1)
    assert "squad is a group" in run(f"{command} loot ann who.friend=squad", 1)


def test_odds_can_vary_over_a_group():
    run("scene add squad scout --count 2")
    assert answer("odds loot --vary who=squad,ann")["vary"] == {"who": ["squad1", "squad2", "ann"]}
