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

procedure matching
  given pool: number
  let rolled = faces of (pool)D10
  let widest = 0
  for each face in 1 to 10
    set widest = highest of (widest, count of (rolled where it is face))
  result widest

procedure pairing_off
  given pool: number
  let ours = faces of (pool)D
  let theirs = faces of (pool)D
  let wins = 0
  for each place in 1 to pool
    if ours[place] above theirs[place]
      increase wins by 1
  result wins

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

procedure fusillade
  given shots: number
  let slain = 0
  repeat shots times
    if 1D 4+ and 1D 3+ and 1D below 5
      increase slain by 1
  result slain

procedure bursts
  given pool: number
  result count of ((pool)D exploding where it 5+)

procedure wagers
  given purse: number
  repeat until purse is 0 or purse is 30
    increase purse by 1 if 1D20 12+ else -1
  result purse

procedure talents
  let wit = 3D
  let grit = 3D
  let grace = 3D
  let luck = 3D
  result highest of (wit, grit, grace, luck)

kind pouch
  stones: list of number = (0, 0, 0, 0, 0, 1, 1, 1, 2, 2)
  held: list of number = ()
procedure stones
  given pouch: pouch
  given draws: number
  repeat draws times
    pick 1 from pouch.stones as stone
      take stone from pouch.stones
      put stone in pouch.held
  result sum of pouch.held

kind lamp
  oil: number at least 0 = 2
  burning: flag = yes
  when runs_dry: burning and oil is 0
    set burning = no
procedure dusk
  given lamps: list of lamp
  for each one in lamps where burning
    decrease one.oil by 1D2
  result sum of lamps.oil

kind brawler
  stamina: number at least 0 = 10
procedure bout
  given us: brawler
  given them: brawler
  let ahead = 2D at least 2D
  repeat until us.stamina is 0 or them.stamina is 0
    let foe = them if ahead else us
    if 2D 7+
      decrease foe.stamina by 1D
    set ahead = not ahead
  result us.stamina

procedure blasts
  given crowd: list of brawler
  given times: number
  repeat times times
    for each one in crowd
      if 1D20 below 12
        decrease one.stamina by 1D
  result count of crowd where stamina is 0
"""


def d(sides):
    """A fresh die, since icepool remembers the sums of those that it has met."""
    return Die(range(1, sides + 1))


def afresh(time, work):
    """icepool also remembers pools, and what its evaluators made of them."""
    icepool.generator.pool.PoolSource._new_raw.cache_clear()
    for evaluator in vars(icepool.evaluator).values():
        getattr(evaluator, "_cache", {}).clear()
    return time(work)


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


def wagers(purse):
    step = (d(20) >= 12).if_else(1, -1)
    return Die([purse]).map(lambda left: left + step if 0 < left < 30 else left, repeat="inf")


def bout():
    harm = (2 @ d(6) >= 7).if_else(d(6), 0)

    def blow(us, them, ahead):
        if not us or not them:
            return us, them, ahead
        return harm.map(lambda hit: (us, max(them - hit, 0), False) if ahead else (max(us - hit, 0), them, True))

    start = (2 @ d(6) >= 2 @ d(6)).map(lambda ahead: (10, 10, ahead))
    return start.map(blow, star=True, repeat="inf").marginals[0]


def blasts(crowd, times):
    return crowd @ (times @ (d(20) < 12).if_else(d(6), 0) >= 10).if_else(1, 0)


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
    ("matching", {"pool": 10}, lambda pool: d(10).pool(pool).largest_count()),
    ("pairing_off", {"pool": 8}, lambda pool: d(6).pool(pool).sort_pair(">", d(6).pool(pool)).size()),
    ("audition", {}, audition),
    ("fusillade", {"shots": 120}, lambda shots: shots @ ((d(6) >= 4) & (d(6) >= 3) & (d(6) < 5)).if_else(1, 0)),
    ("bursts", {"pool": 8}, lambda pool: pool @ Die([0, 0, 0, 0, 1, 1 + icepool.Again], again_depth=17)),
    ("wagers", {"purse": 10}, wagers),
    ("talents", {}, lambda: icepool.highest([3 @ d(6)] * 4)),
    ("stones", {"draws": 5}, lambda draws: icepool.Deck({0: 5, 1: 3, 2: 2}).deal(draws).sum()),
    ("dusk", {"lamps": 1}, lambda lamps: lamps @ (2 - d(2))),
    ("bout", {}, bout),
    ("blasts", {"crowd": 20, "times": 3}, blasts),
]
