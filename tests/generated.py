"""Makes small valid packs at random, using every sort of step."""

import random

HEAD = """
scale mood: calm, cross, wild
kind unit
  hp: number from 0 to 6 = 2
  mood: mood = calm
  down: flag = no
  gear: number by mood = 0
  hurt = hp below 2
kind squad
  units: list of unit = 2
  score: number = 0
  standing = units where not down
value small = 1D2
value fixed = 2
lookup bonus: number by mood
  calm: 0
  cross: +1
  wild: 1D2
DMs edge
  given u: unit
  DM mood: bonus(u.mood)
  DM hurt: -1 if u.hurt
  limit at most 1
"""
INPUTS = "  given s: squad\n  given u: unit\n  given n: number = fixed - 1\n"
QUESTIONS = [None, "s.score", "u.hp", "s.units.2.hp", "s.units.1.down", "s.units.1.mood", "n", "u.gear.calm", "u.hurt"]


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.names = 0

    def pack(self, rules=3):
        """Each rule calls only those after it, so every roll ends."""
        return HEAD + "".join(self.rule(number, range(number + 1, rules)) for number in range(rules))

    def one_of(self, *options):
        chosen = self.random.choice(options)
        return chosen() if callable(chosen) else chosen

    def rule(self, number, callees):
        scope = {"units": ["u", "s.units.1", "s.units.2"], "numbers": ["n", "s.score"], "callees": list(callees)}
        sort = self.one_of("task", "table", "procedure")
        lines = self.steps(scope, 1, self.random.randint(0, 1) if sort != "procedure" else 3)
        modifiers = [
            f"  DM a: {self.number(scope)} if {self.flag(scope)}",
            *[f"  DMs edge({self.unit(scope)})"] * self.random.randint(0, 1),
        ]
        after = {**scope, "numbers": [*scope["numbers"], "total"]}
        if sort == "task":
            after["numbers"].append("margin")
            lines += [f"  throw 1D3 for {self.one_of('2', '3', '(n + 1)')}{self.one_of('+', '-')}", *modifiers]
            lines += [line for block in ("success", "failure") for line in (f"  on {block}", *self.steps(after, 2, 1))]
        elif sort == "table":
            lines += [
                f"  roll {self.one_of('1D3', '1D2 + 1', '2D2 keep highest 1', '(lowest of (n, 2))D2')}",
                *modifiers,
            ]
            lines += [line for row in ("1- a", "2 b", "3+ a") for line in (f"  {row}", *self.steps(after, 2, 1))]
        lines += self.steps(scope, 1, self.random.randint(0, 1))
        return f"{sort} r{number}\n{INPUTS}" + "".join(f"{line}\n" for line in lines)

    def unit(self, scope):
        return self.one_of(*scope["units"])

    def number(self, scope):
        unit = self.unit(scope)
        return self.one_of(
            *("1", "-1", "fixed", "small", "1D2", *scope["numbers"], f"{unit}.hp", f"{unit}.gear[{unit}.mood]"),
            *("count of s.standing", "best of s.units.hp", f"bonus({unit}.mood)", f"edge({unit})"),
            lambda: f"({self.number(scope)} {self.one_of('+', '-', '*')} {self.number(scope)})",
        )

    def flag(self, scope):
        unit = self.unit(scope)
        return self.one_of(
            *(f"{unit}.down", f"{unit}.hurt", f"{unit}.mood is calm", f"{unit}.gear.calm is given", "1D2 is 1"),
            lambda: f"{self.number(scope)} at least 2",
            lambda: f"not ({self.flag(scope)} {self.one_of('and', 'or')} {self.flag(scope)})",
        )

    def steps(self, scope, level, count):
        scope = {key: list(names) for key, names in scope.items()}
        return [line for _ in range(count) for line in self.step(scope, level)]

    def step(self, scope, level):
        self.names += 1
        name, unit, indent = f"x{self.names}", self.unit(scope), "  " * level

        def block(header, **more):
            inner = {**scope, **{key: [*scope[key], *[name] * 4] for key in more}}
            return [indent + header, *self.steps(inner, level + 1, self.random.randint(1, 2))]

        def let():
            line = f"{indent}let {name} = {self.number(scope)}"
            scope["numbers"].append(name)
            return [line]

        def call():
            return f"r{self.one_of(*scope['callees'])}(s, {unit}{self.one_of('', ', ' + self.number(scope))})"

        simple = [
            lambda: f"set {unit}.hp = {unit}.hp - {self.number(scope)}",
            lambda: f"set {unit}.hp = {self.number(scope)}",
            lambda: f"set {unit}.down = {self.flag(scope)}",
            lambda: f"set {unit}.mood = {unit}.mood shifted by {self.number(scope)}",
            lambda: f"set {unit}.gear.calm = {self.number(scope)}",
            lambda: f"set s.score = s.score + {self.number(scope)}",
            lambda: f"set n = {self.number(scope)}",
            lambda: self.one_of(
                f'require {self.flag(scope)} or 1D2 is 1 else "no {{n}}"', "result early", 'say "hello"'
            ),
        ]
        options = [lambda line=line: [indent + line()] for line in simple] + [let]
        if scope["callees"]:
            options += [lambda: [f"{indent}{self.one_of('do', 'do', 'result')} {call()}"]] * 4
            options += [lambda: [f"{indent}let {name} = {call()}", f"{indent}set {unit}.down = {name} is {name}"]]
        if level < 3:
            options += [
                lambda: block(f"if {self.flag(scope)}") + block(self.one_of("else", f"else if {self.flag(scope)}")),
                lambda: block(f"if {self.flag(scope)}"),
                lambda: block(f"for each {name} in {self.one_of('s.units', 's.standing')}", units=True),
                lambda: block(f"pick {self.one_of('1', '1D2')} from s.standing as {name}", units=True),
                lambda: block(f"repeat {self.one_of('2', '1D2')} times"),
            ]
        return self.one_of(*options)
