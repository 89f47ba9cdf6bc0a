"""Makes small packs at random that use every form of the language, and in which `check` should find no error."""

import random
from typing import NamedTuple

HEAD = """
scale mood: calm, cross, wild
die fudge: -1, 0, 0, 1
kind unit
  hp: number from 0 to 6 = 2
  most: number = hp + 1
  mood: mood = calm
  down: flag = no
  gear: number by mood = 0
  blow: dice = 1D2
  secret: optional number
  hurt = hp below 2
  digits code: hp, most
  show hp: "{hp} of {most}" if hurt
  when falls: hp is 0 and not down
    set down = yes
    say "{it} falls."
preset brute: unit "Brute"
  hp = 3
  mood = cross
  gear = calm: 1, cross: 2
  blow = 1D2 + 1
preset chief: brute
  secret = 1
kind squad
  units: list of unit = 2
  leader: unit = chief
  extras: list of unit = ()
  bag: list of number = (1, 2, 2)
  score: number = 0
  standing = units where not down
value small = 1D2
value mixed = 1D3 - 1D2 + 1
value fixed = 2
value spare = 0
lookup bonus: number by mood
  calm: 0
  cross: +1
  wild: 1D2
lookup grid: number by mood and number
  columns 0- 1-2 3+
  calm: 0 1 2
  cross: 1 1 0
  wild: -1 0 1
DMs edge
  given u: unit
  DM mood: bonus(u.mood)
  DM hurt: -1 if u.hurt
  limit at most 1
table omen
  helper
  weight 2 "{1D2} crows"
  "A cold wind"
  calm
procedure heal
  given u: unit = brute
  given by_: number from 0 to 2 = 1
  increase u.hp by by_
  result u.hp
procedure countdown
  given left: number
  result 0 if left at most 0 else 1D2 + countdown(left - 1)
procedure strike
  given u: unit
  given hard: flag = no
  increase u.gear[u.mood] by 1 if hard else 0
  if check(u) is failure
    decrease u.hp by u.gear.calm + 1
    increase u.mood by 1
  result u.hp
task check
  given u: unit
  throw 1D2 for 2+
  DM hurt: -1 if u.hurt
"""
INPUTS = ["s: squad", "u: unit", "n: number = fixed - 1", "depth: number = 1", "hint: optional number"]
DICE = [
    *("1D2", "1D2", "1D2", "1D3", "2D2", "1D(fudge)", "1D(0, 2)", "(0)D", "2D2 keep highest 1", "3D2 keep lowest 2"),
    *("2D2 drop lowest 1", "2D2 drop highest 1", "1D3 rerolling 1", "1D3 rerolling up to 2"),
    *("2D2 rerolling 1 keep lowest 1", "2D2 keep highest 1 rerolling 2", "mixed", "mixed", "2D(0, 1, 5)"),
]
LONG_DICE = ["1D3 exploding", "1D(fudge) exploding", "1D4 exploding on 3+", "1D3 exploding keep lowest 1", "D66"]
LONG_DICE += ["2D3 keep highest 1 exploding", "1D3 rerolling 3 exploding", "1D3 exploding rerolling 1"]
FAULTS = [
    "let {name} = 6 / (1D3 - 1)",
    'say "{{remainder of 6 / (1D2 - 1)}}"',
    "let {name} = {unit}.secret",
    'say "{{{unit}.secret}}" if 1D2 is 1',
    "let {name} = 1 if 1D2 is 1 else 2 if hint above 0 else 3",
    "let {name} = s.bag[1D2 + 2]",
    "let {name} = heal({unit}, 1D3)",
    "let {name} = 1D(1D2 - 1)",
]


class Names(NamedTuple):
    """What a line can name."""

    units: list
    numbers: list
    lists: list
    flags: list
    lets: list
    callees: list
    own: str
    may_throw_again: bool = False

    def inner(self, **more):
        fields = {key: [*value, *more.get(key, [])] for key, value in self._asdict().items() if type(value) is list}
        return self._replace(**fields)


def indented(lines):
    return [f"  {line}" for line in lines]


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.count = 0
        self.sorts = []
        self.faulty = seed % 5 == 4
        """Whether a roll may meet a fault that was put there on purpose."""
        self.endless = seed % 4 == 3
        """Whether the ways that the dice can fall may have no end."""

    def pack(self, rules=2):
        """r0 is the rule to roll. Every roll ends, sooner or later."""
        return HEAD + "".join(self.rule(number, rules) for number in range(rules))

    def one_of(self, *options):
        chosen = self.random.choice(options)
        return chosen() if callable(chosen) else chosen

    def sometimes(self, share, *options):
        return [self.one_of(*options)] if self.random.random() < share else []

    def name(self):
        self.count += 1
        return f"x{self.count}"

    def names(self, number, rules):
        units = ["u", "u", "s.units.1", "s.units.2", "s.leader"]
        callees = [f"r{later}" for later in range(number + 1, rules)]
        return Names(units, ["n", "s.score"], ["s.bag"], [], ["n"], callees, f"r{number}")

    # Rules and overlays

    def rule(self, number, rules):
        names, sort = self.names(number, rules), self.one_of("task", "table", "procedure")
        self.sorts.append(sort)
        lines = [f"given {each}" for each in INPUTS]
        lines += self.steps(names, 1, 3 if sort == "procedure" else self.random.randint(0, 1))
        lines += self.task(names) if sort == "task" else self.table(names) if sort == "table" else []
        lines += self.steps(names, 1, self.random.randint(0, 1))
        lines += self.sometimes(0.4, lambda: f"result {self.number(names)}", lambda: f"result {self.mood(names)}")
        return "\n".join([f"{sort} r{number}", *indented(lines), ""])

    def modifiers(self, names):
        return [
            f"DM a: {self.number(names)} if {self.flag(names)}",
            *self.sometimes(0.3, f"DMs edge({self.unit(names)})", "DMs edge(u) if n above 0"),
            *self.sometimes(0.2, "limit from -1 to 1"),
        ]

    def task(self, names):
        after = names.inner(numbers=["total", "margin", "(natural + 0)"], flags=["(succeeded and yes)"])
        lines = [
            f"throw {self.dice(names)} for {self.one_of('2', '3', '(n + 1)')}{self.one_of('+', '-')}",
            *self.modifiers(names),
            *self.sometimes(0.3, "succeed if natural is 1", lambda: f"succeed luck: if {self.flag(after)}"),
            *self.sometimes(0.3, "fail if natural is 2", lambda: f"fail if {self.flag(after)}"),
            *self.steps(after._replace(may_throw_again=True), 1, self.random.randint(0, 1)),
        ]
        early = self.one_of("success", "failure")
        for block in ("success", "failure"):
            lines += [f"on {block}", *indented(self.steps(after, 2, 1, may_end=block == early))]
        return lines

    def table(self, names):
        after = names.inner(numbers=["total"])
        if self.random.random() < 0.25:
            lines, rows = [], ["weight 2 a", lambda: f'"Just {{{self.number(names)}}}"', 'b "Bee"']
        else:
            lines = [f"roll {self.dice(names)}", *self.modifiers(names)]
            rows = ["1- a", self.one_of("2 b", lambda: f'2 "Just {{{self.number(after)}}}"'), "3+ a"]
        for place, row in enumerate(rows):
            lines += [self.one_of(row), *indented(self.steps(after, 2, self.random.randint(0, 1), may_end=place > 0))]
        return lines

    def overlay(self):
        """For the pack that was last made."""
        names = self.names(0, len(self.sorts))._replace(own="")
        alone = names._replace(callees=[], units=["u"], numbers=["n"])
        changes = [
            "replace value fixed = 1",
            "remove value spare",
            f"add value extra = 1D2\namend edge\n  add DM extra: extra if u.mood is {self.one_of('calm', 'cross')}",
            'amend unit\n  replace title "Soldier"\n  add when rages: hp is 1\n    set mood = wild',
            "amend brute\n  replace hp = 1",
            "amend bonus\n  replace cell calm = 1",
            'amend heal\n  add refuse gone: "{u} is gone." if u.down',
            "amend check\n  remove DM hurt\n  replace throw for 1-",
            "amend omen\n  add to calm\n    result calm if 1D2 is 1 else clear",
            "amend every task with u\n  add given boon: flag = yes\n  add DM boon: +1 if boon and u.hurt",
            lambda: "\n".join(["amend r0\n  add step first after hint", *indented(indented(self.steps(names, 2, 1)))]),
        ]
        changes += ("task" in self.sorts) * [
            "amend every task except check\n  replace throw 2D2 keep highest 1\n  add succeed if natural is 2",
            lambda: "\n".join(
                [
                    "amend every task with s\n  add step luck after throw",
                    *indented(indented(self.steps(alone._replace(may_throw_again=True), 2, 2))),
                ]
            ),
        ]
        return "".join(f"{self.one_of(change)}\n" for change in changes if self.random.random() < 0.25)

    # Expressions

    def unit(self, names):
        return self.one_of(*names.units)

    def any_unit(self, names):
        return self.one_of(
            *[self.unit(names)] * 4,
            *("brute", "new unit"),
            lambda: f"({self.unit(names)} if {self.flag(names)} else {self.unit(names)})",
        )

    def units(self, names):
        return self.one_of(
            *("s.units", "s.standing", "s.extras", "every unit", "every brute", "(u, s.leader)"),
            lambda: f"(s.units where {self.one_of('hurt', 'it is u', 'hp at least n', '1D2 is 1')})",
        )

    def dice(self, names):
        return self.one_of(
            *DICE,
            *LONG_DICE * self.endless,
            *("small", f"{self.unit(names)}.blow", "(lowest of (n, 2))D2", "1D(highest of (1, lowest of (n, 3)))"),
            "(1D2)D(fixed)",
        )

    def numbers(self, names):
        return self.one_of(
            *names.lists,
            *("s.units.hp", "(s.units where not hurt).hp", "(s.bag where it at least n)"),
            lambda: f"faces of {self.one_of(*DICE, *LONG_DICE * self.endless)}",
            lambda: f"({self.one_of('2D2', '2D3', *names.lists)} where it {self.one_of('2+', 'is n', 'below 2')})",
            lambda: f"({self.number(names)}, {self.number(names)})",
        )

    def mood(self, names):
        mood = f"{self.unit(names)}.mood"
        return self.one_of(
            *(mood, mood, "highest of s.units.mood"),
            lambda: f"({mood} shifted by {self.number(names)})",
            lambda: f"({mood} if {self.flag(names)} else wild)",
        )

    def number(self, names):
        unit = self.unit(names)

        def any_number():
            return self.number(names)

        def divisor():
            return self.one_of("2", "-2", lambda: f"(highest of (1, {any_number()}))")

        return self.one_of(
            *("1", "-1", "2", "fixed", *names.numbers, *names.numbers, f"{unit}.hp", f"{unit}.hp", f"{unit}.most"),
            *(f"{unit}.gear[{unit}.mood]", f"({unit}.secret otherwise 2)", f"edge({unit})", "(hint otherwise 1)"),
            *[lambda: self.dice(names)] * 4,
            lambda: f"count of {self.units(names)}",
            lambda: self.one_of(f"bonus({self.mood(names)})", f"rank of {self.mood(names)}"),
            lambda: f"grid({unit}.mood, {any_number()})",
            lambda: f"{self.one_of('sum', 'count', 'highest', 'best', 'lowest', 'worst')} of {self.numbers(names)}",
            lambda: f"(first of {self.numbers(names)} otherwise {any_number()})",
            lambda: f"({self.one_of(*names.lists)}{self.one_of('.2', '[n]', '[1D2]')} otherwise 0)",
            lambda: f"({any_number()} {self.one_of('+', '-', '*')} {any_number()})",
            lambda: f"({any_number()} / {divisor()}{self.one_of('', ' rounded up')})",
            lambda: self.one_of(f"(remainder of {unit}.hp / {divisor()})", f"-({any_number()})"),
            lambda: f"({any_number()} if {self.flag(names)} else {any_number()})",
            lambda: self.one_of(f"heal({unit})", "heal(by_ = 2)", "countdown(lowest of (n, 2))"),
        )

    def flag(self, names):
        unit = self.unit(names)
        return self.one_of(
            *(f"{unit}.down", f"{unit}.hurt", f"{unit}.gear.calm is given", f"{unit}.secret is not given"),
            *("1D2 is 1", "1D2 is 1", "yes", "(hint is given and hint above 1)", *names.flags),
            lambda: f"{unit} {self.one_of('is', 'is not')} {self.one_of(self.unit(names), 'brute', 'chief')}",
            lambda: f"{unit} is one of {self.units(names)}",
            lambda: f"{self.mood(names)} {self.one_of('is calm', 'above calm', 'is one of (calm, wild)')}",
            lambda: f"{self.number(names)} {self.one_of('is', 'at least', 'at most', 'above', 'below')} 2",
            lambda: f"{self.number(names)} is {self.one_of('', 'not ')}between 1 and 2",
            lambda: f"{self.number(names)} is one of {self.numbers(names)}",
            lambda: self.one_of(f'name of {unit} is ""', f'{self.number(names)} counted as "hex" is "1 hex"'),
            lambda: self.one_of(f"check({unit}) is success", "omen() is calm"),
            lambda: f"not ({self.flag(names)} {self.one_of('and', 'or')} {self.flag(names)})",
        )

    # Steps

    def steps(self, names, level, count, may_end=False):
        """Only with `may_end` can every way through them give a result."""
        names = names.inner() if level > 1 else names
        lines = [line for _ in range(count) for line in self.step(names, level)]
        return lines + self.sometimes(0.3 * may_end, "result early", lambda: f"result {self.call(names)}")

    def call(self, names):
        if not names.callees:
            return self.one_of("omen()", f"check({self.any_unit(names)})")
        return f"{self.one_of(*names.callees)}(s, {self.any_unit(names)}{self.one_of('', ', ' + self.number(names))})"

    def change(self, names):
        unit = self.unit(names)
        return self.one_of(
            lambda: f"{self.one_of('increase', 'decrease', 'decrease')} {unit}.hp by {self.number(names)}",
            lambda: f"set {unit}.hp = {self.number(names)}",
            lambda: f"set {unit}.down = {self.flag(names)}",
            lambda: self.one_of(f"set {unit}.mood = {self.mood(names)}", f"increase {unit}.mood by 1"),
            lambda: f"set {unit}.gear{self.one_of('.calm', '[u.mood]')} = {self.number(names)}",
            lambda: self.one_of(f"set {unit}.secret = {self.number(names)}", f"set {unit}.blow = 1D3 - 1"),
            lambda: f"set s.score = s.score + {self.number(names)}",
            lambda: f"set {self.one_of(*names.lets)} = {self.number(names)}",
            lambda: f"set s.leader = {self.any_unit(names)}",
            lambda: f"put {self.number(names)} in {self.one_of(*names.lists)}",
            lambda: f"take {self.number(names)} from {self.one_of(*names.lists)}",
            lambda: self.one_of(f"put {self.any_unit(names)} in s.extras", f"take {unit} from s.extras"),
        )

    def step(self, names, level):
        name = self.name()

        def block(header, may_end=False, **more):
            inner = names.inner(**{key: [name] * 4 for key in more})
            return [header, *indented(self.steps(inner, level + 1, self.random.randint(1, 2), may_end))]

        def declare(line, *sorts):
            for sort in sorts:
                sort += [name] * 2
            return [line]

        def growing():
            asked = [f"{how} of {name}" for how in ("sum", "count", "highest", "lowest", "first")]
            asked += [f"{how} of ({name} where it {test})" for how in ("count", "lowest") for test in ("2+", "is n")]
            read = " + ".join(f"({self.one_of(*asked)} otherwise 0)" for _ in range(2))
            loop = [self.one_of("repeat 2 times", "repeat 1D2 - 1 times"), f"  put {self.number(names)} in {name}"]
            return [f"let {name} = ()", *loop, f"increase s.score by {read}"]

        def until():
            by = self.one_of("1D2", "1 + count of (2D2 where it is 2)", "1 + count of (1D2 where it is u.hp)")
            return [f"let {name} = 0", *block(f"repeat until {name} at least 2"), f"  increase {name} by {by}"]

        options = [
            *[lambda: [self.change(names)]] * 10,
            lambda: declare(f"let {name} = {self.number(names)}", names.numbers, names.lets),
            lambda: declare(f"let {name} = {self.numbers(names)}", names.lists),
            lambda: declare(f"let {name} = {self.any_unit(names)}", names.units),
            lambda: self.one_of(
                lambda: declare(f'ask {name}: flag = {self.flag(names)} "Well?"', names.flags),
                lambda: declare(f'ask {name}: number = {self.number(names)} "How many?"', names.numbers),
            ),
            lambda: [
                self.one_of(
                    f'require {self.flag(names)} or 1D2 is 1 else "no {{n}}"',
                    f'refuse "never {{u.hp}}" if {self.flag(names)} and 1D2 is 1',
                    f'say "{{{self.number(names)}}} and {{"a" if u.down else "b"}}" if {self.flag(names)}',
                )
            ],
            *[lambda: [f"do {self.call(names)}"]] * (3 if names.callees else 1),
            lambda: [f"let {name} = {self.call(names)}", f"set u.down = {name} is {name}"],
            *[lambda: [f"if {self.flag(names)}", "  throw again"]] * 12 * names.may_throw_again,
            *[lambda: [self.one_of(*FAULTS).format(name=name, unit=self.unit(names))]] * 4 * self.faulty,
        ]
        if names.own:
            options += [lambda: ["if depth above 0", f"  do {names.own}(s, {self.unit(names)}, n, depth - 1, hint)"]]
            options += [lambda: ["if 1D4 is 1", f"  result {names.own}(s, u, depth = 0)"]] * 2 * self.endless
        if level < 3:
            options += [
                lambda: (
                    block(f"if {self.flag(names)}", may_end=True)
                    + block(self.one_of("else", f"else if {self.flag(names)}"))
                ),
                lambda: block(f"if {self.flag(names)}", may_end=True),
                lambda: block(f"for each {name} in {self.units(names)}", may_end=True, units=True),
                lambda: [f"for each {name} in {self.units(names)}", f"  do strike({name}, {self.flag(names)})"],
                lambda: [f"pick 1D2 from s.units as {name}", f"  increase s.score by strike({name})"],
                lambda: block(f"for each {name} in s.units by {self.one_of('highest', 'lowest')} hp", units=True),
                lambda: block(f"for each {name} in {self.one_of('1 to 1D2', self.numbers(names))}", numbers=True),
                lambda: [f"for each {name} in mood", f"  increase u.gear[{name}] by {self.one_of('n', '1D2')}"],
                lambda: block(f"pick {self.one_of('1', '1D2')} from {self.units(names)} as {name}", units=True),
                lambda: block(f"pick {self.one_of('1', '2')} from s.bag as {name}", numbers=True),
                lambda: block(self.one_of("repeat 2 times", "repeat 1D2 times", f"step {name}")),
                until,
                growing,
                lambda: [
                    "repeat 4 times",
                    f"  increase n by {self.one_of('1D2', 'u.hp', 'heal(u)', lambda: self.number(names))}",
                ],
                *[lambda: block("repeat until 1D3 above 1", may_end=True)] * 3 * self.endless,
            ]
        return self.one_of(*options)
