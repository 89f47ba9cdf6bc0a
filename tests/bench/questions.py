"""Questions of odds from several sorts of game, each as rules and by hand in icepool."""

import icepool
from icepool import Die, Vector

RULES = """
procedure successes
  given pool: number
  let rolled = faces of (pool)D10
  result (count of rolled where it 7+) - (count of rolled where it is 1)

procedure salvo
  given shots: number
  let hits = count of ((shots)D where it 4+)
  let wounds = count of ((hits)D rerolling 1 where it 3+)
  result count of ((wounds)D where it below 5)

procedure best_of
  given pool: number
  result (pool)D8 keep highest 3

procedure pile
  given dice_in_it: number
  let heap = 0
  repeat dice_in_it times
    increase heap by 1D
  result heap

task swing
  given guard: number
  throw 2D20 keep highest 1 for guard+
  DM training: +4
  on success
    result 2D8 + 2
  on failure
    result 0

table mood
  given gifts: number
  roll 3D
  DM gifts: gifts
  7 or less  cold
  8-13       civil
  14+        warm

procedure skirmish
  given ours: number
  given theirs: number
  repeat until ours is 0 or theirs is 0
    if 2D at least 2D
      decrease theirs by 1
    else
      decrease ours by 1
  result ours

procedure contest
  given pool: number
  let first = faces of (pool)D
  let second = faces of 2D
  result (1 if first.1 above second.1 else 0) + (1 if first.2 above second.2 else 0)

choice gift: wit, grit, grace, luck, lore, nerve
kind hero
  gifts: number by gift = 0
task audition
  given who: hero
  for each rolled in gift
    set who.gifts[rolled] = 3D
  throw 1D20 for 12+
  DM grace: who.gifts.grace / 2 - 5
  result 1 if succeeded else 0
"""


def d(sides):
    """A fresh die, since icepool remembers the sums of those that it has met."""
    return Die(range(1, sides + 1))


def skirmish(ours, theirs):
    won = 2 @ d(6) >= 2 @ d(6)

    def round_(a, b):
        return won.if_else(Vector((a, b - 1)), Vector((a - 1, b))) if a and b else Vector((a, b))

    return Die([Vector((ours, theirs))]).map(round_, star=True, repeat=ours + theirs).marginals[0]


def salvo(shots):
    return ((shots @ (d(6) >= 4)) @ (d(6).reroll([1], depth=1) >= 3)) @ (d(6) < 5)


def successes(pool):
    return pool @ d(10).map(lambda face: (face >= 7) - (face == 1))


def mood(gifts):
    return (3 @ d(6) + gifts).map(lambda total: "cold" if total <= 7 else "civil" if total <= 13 else "warm")


def contest(pool):
    return d(6).pool(pool).sort_pair(">", d(6).pool(2), extra="drop").size()


def audition():
    return icepool.map(lambda die, grace: int(die + grace // 2 - 5 >= 12), d(20), 3 @ d(6))


QUESTIONS = [
    ("successes", {"pool": 6}, successes),
    ("successes", {"pool": 30}, successes),
    ("salvo", {"shots": 10}, salvo),
    ("salvo", {"shots": 120}, salvo),
    ("best_of", {"pool": 5}, lambda pool: d(8).highest(pool, 3)),
    ("best_of", {"pool": 40}, lambda pool: d(8).highest(pool, 3)),
    ("pile", {"dice_in_it": 100}, lambda count: count @ d(6)),
    ("swing", {"guard": 17}, lambda guard: (d(20).highest(2) + 4 >= guard).if_else(2 @ d(8) + 2, 0)),
    ("mood", {"gifts": 2}, mood),
    ("skirmish", {"ours": 3, "theirs": 4}, skirmish),
    ("skirmish", {"ours": 20, "theirs": 18}, skirmish),
    ("contest", {"pool": 4}, contest),
    ("audition", {}, audition),
]
