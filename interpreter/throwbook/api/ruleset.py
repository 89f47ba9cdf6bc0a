"""A checked ruleset, and what can be asked of it."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, NoReturn, TypeVar, cast

from throwbook.api import editions, notices
from throwbook.api.rolls import Given, Roll
from throwbook.base import limits
from throwbook.base.problems import Refused, ThrowbookError, fail, problem, with_sources
from throwbook.base.words import did_you_mean, name_key
from throwbook.packs.names import NAMESPACES, RULES, Heading, PackFacts, ambiguity
from throwbook.program.cache import Checked
from throwbook.program.definitions import OnDemand, Routine
from throwbook.program.values import Plain, Things, Value, copied
from throwbook.runtime.binding import Binder, Binding
from throwbook.runtime.draws import Answers, Asker, Dice, GivenDice, OutOfDice, RandomDice, new_seed, replaying
from throwbook.runtime.machine import Machine
from throwbook.runtime.repeats import Repeats
from throwbook.runtime.run import Frame, Missing, Run
from throwbook.runtime.trace import RuleStep
from throwbook.runtime.typed_values import Inputs

if TYPE_CHECKING:
    from fractions import Fraction

    from throwbook.odds.answers import Estimate, Odds
    from throwbook.odds.questions import Oracle
    from throwbook.odds.stages import Posed
    from throwbook.packs.layered import Layered

Answer = TypeVar("Answer", bound="Odds | Estimate")

_NO_INPUTS: Inputs = {}
_FAULTS = (Missing, OutOfDice, RecursionError, ThrowbookError)


class Ruleset:
    """Made by `throwbook.load`. Nothing that is asked of it changes it."""

    def __init__(self, checked: Checked) -> None:
        self.checked, self.program, self.names = checked, checked.program, checked.program.names
        self.machine = Machine(self.program)
        self.traced = Machine(self.program, traced=True, maker=self.machine)
        self.binders: dict[str, Binder] = OnDemand(lambda name: Binder(self.traced, self.routine(name)))
        self._repeats: dict[Binder, Repeats] = OnDemand(Repeats)
        self._questions: dict[Hashable, Routine] = {}

    @property
    def packs(self) -> list[PackFacts]:
        """In layering order."""
        return list(self.names.packs.values())

    @property
    def definitions(self) -> list[Heading]:
        """Everything that the packs define."""
        return [each for each in self.names.headings.values() if not each.removed_by]

    def written(self, definition: Heading) -> "Layered":
        """Its syntax tree, with every overlay applied."""
        return self.checked.written[definition.id]

    @property
    def title(self) -> str:
        """The titles of the packs that were asked for."""
        superseded = editions.superseded(self.names.packs)
        asked_for = (pack for pack in self.packs if pack.chosen and pack not in superseded)
        chosen = sorted(asked_for, key=lambda pack: (pack.lone, not pack.gathers))
        return " + ".join(pack.title or pack.name for pack in chosen)

    @property
    def notices(self) -> list[str]:
        """What a user must be told wherever these packs are used."""
        reconstructed = (pack.name for pack in self.packs if pack.provenance == "reconstructed")
        return [
            *(f"{name} is a reconstruction, not the original text." for name in reconstructed),
            *(editions.what_to_type(pack, self.names.packs) for pack in editions.superseded(self.names.packs)),
        ]

    def rules(self) -> list[Heading]:
        return [definition for definition in self.definitions if definition.sort in RULES]

    def find(self, name: str) -> list[Heading]:
        """Every definition of that name, rules first."""
        pack, colon, bare = name.strip().rpartition(":")
        key = pack + colon + name_key(bare)
        found = (each for space in dict.fromkeys(NAMESPACES.values()) for each in self.names.candidates(space, key))
        return sorted((each for each in found if not each.removed_by), key=lambda each: each.sort not in RULES)

    def rule(self, name: str) -> Heading:
        return self._rule_among(self.find(name), name)

    def _rule_among(self, found: list[Heading], name: str) -> Heading:
        rules = [each for each in found if each.sort in RULES]
        if len(rules) > 1:
            fail("ambiguous-name", ambiguity(name, rules))
        if found and not rules:
            fail("bad-input", f"{name} is a {found[0].sort}, and only a task, table or procedure can be rolled.")
        if not rules:
            hint = did_you_mean(name, (each.name for each in self.rules())) or " `throwbook list` shows them all."
            fail("unknown-name", f"There is no rule called {name}.{hint}")
        return rules[0]

    def routine(self, name: str) -> Routine:
        """What is run for the name of a rule, or for plain dice such as 2d6+1."""
        if not (found := self.find(name)):
            from throwbook.compile.typed_dice import plain_roll

            if dice := plain_roll(name, self.program):
                return self.program.routines.setdefault(dice.id, dice)
        return self.program.routines[self._rule_among(found, name).id]

    def name_of(self, definition: Heading) -> str:
        """The name to type: `pack:name` where the bare one would be ambiguous."""
        return self.names.to_type(definition)

    def roll(
        self,
        rule: str,
        inputs: Inputs = _NO_INPUTS,
        *,
        dice: Dice | Iterable[int] | None = None,
        seed: int | None = None,
        dm: int = 0,
        answers: Answers | None = None,
        things: Things | None = None,
    ) -> Roll:
        """Raises Refused if the rule does not allow it, and ThrowbookError if an input or the dice are at fault."""
        binder, run = self.binders[rule], Run()
        if dice is not None:
            run.dice = cast(Dice, dice) if hasattr(dice, "faces") else GivenDice(dice)
        elif seed is not None:
            run.dice = RandomDice(seed)
        if dm:
            run.dm = _checked_dm(dm)
        if answers:
            run.asker = self._asker(binder, answers)
        frame: Frame = []
        copies = things and copied(things)
        try:
            if not things and (plain := binder.plain_frame(inputs)) is not None:
                result = self.traced.callable[binder.bound.id](frame := plain, run)
            elif not things and (start := self._repeats[binder].head_start(inputs)):
                result = self._play(binder, start.rest, frame := start.frame_for(run), run)
            else:
                result = self._play(binder, binder.bound.id, frame := Binding(binder, copies, run).read(inputs), run)
                if not things:
                    self._repeats[binder].count(inputs)
            if type(run.dice) is GivenDice:
                run.dice.check_all_used()
        except _FAULTS as fault:
            self._explain(fault, binder, frame, run, notices.stand_ins(binder.inputs, inputs, things))
        given = inputs, dm, answers, things
        return Roll(binder, frame, result, seed if dice is None else None, run, copies, given, self._roll_notices)

    def _play(self, binder: Binder, routine: str, frame: Frame, run: Run) -> Value:
        """With the `when` lines of the things afterwards, and what was told while binding put first."""
        before, run.trace = run.trace, []
        result = self.traced.callable[routine](frame, run)
        if before or self.program.settling:
            whole, steps = run.trace, cast(RuleStep, run.trace[0])["steps"]
            steps[:0] = before
            run.trace = steps
            ended = (*frame[: len(binder.inputs)],)
            self.traced.settle(run.around(() if ended == run.roots[-len(ended) :] else ended), run)
            run.trace = whole
        return result

    def _roll_notices(self, roll: Roll, binder: Binder, given: Given) -> list[str]:
        """The roll is played again with its inputs watched, so that only those who want to know pay for it."""
        from throwbook.runtime.watching import Watcher

        inputs, dm, answers, things = given
        watcher, run = Watcher(binder, inputs), Run()
        if inputs:
            run.dice, run.dm, run.asker = GivenDice(roll.dice), dm, replaying(roll.answers)
            frame = watcher.watched(binder.bind(inputs, things and copied(things), run, watcher.watch))
            self._play(binder, binder.bound.id, frame, run)
        asked = {each.name.lower() for each in roll.answers}
        unasked = [name for name in answers if name_key(name) not in asked] if isinstance(answers, Mapping) else []
        return [
            *notices.defaults_answered((each.name, each.answer) for each in roll.answers if each.by_default),
            *notices.stand_ins(binder.inputs, inputs, things),
            *notices.ignored(watcher.unread(), roll.unused_dm, unasked, "This roll never came to read"),
        ]

    def _asker(self, binder: Binder, answers: Answers) -> Asker:
        if not isinstance(answers, Mapping):
            return answers
        given = {name_key(name): answer for name, answer in answers.items()}
        self.oracle.check_answers(binder.routine, given)
        return lambda question: given.get(question.name.lower())

    def odds(
        self,
        rule: str,
        inputs: Inputs = _NO_INPUTS,
        *,
        of: str | None = None,
        dm: int = 0,
        answers: Mapping[str, Plain] | None = None,
        things: Things | None = None,
    ) -> "Odds":
        """The exact chance of each result or, with `of`, of each value of an expression on the final state."""
        odds = self._ask(self.oracle.exact, rule, inputs, of, dm, answers, things)
        if len(odds.refusals) == 1 and not odds.chances and not odds.unresolved:
            raise Refused(next(iter(odds.refusals)))
        return odds

    def simulate(
        self,
        rule: str,
        inputs: Inputs = _NO_INPUTS,
        *,
        rolls: int = 10_000,
        of: str | None = None,
        seed: int | None = None,
        dm: int = 0,
        answers: Mapping[str, Plain] | None = None,
        things: Things | None = None,
        progress: Callable[[int], object] | None = None,
    ) -> "Estimate":
        """The same questions as `odds`, by sampling. `progress` is told the size of each batch of rolls."""
        if rolls < 1:
            fail("bad-input", "It takes at least one roll to estimate anything.")
        sample = partial(self.oracle.estimate, rolls, new_seed() if seed is None else seed, progress)
        found = self._ask(sample, rule, inputs, of, dm, answers, things)
        if len(found.refusals) == 1 and not found.counts:
            raise Refused(next(iter(found.refusals)))
        return found

    def row_chances(self, table: Heading) -> "list[Fraction] | None":
        """The chance of each row of a table with no DM that depends on an input. None if its dice do."""
        return self.oracle.row_chances(self.program.routines[table.id]) if table.sort == "table" else None

    @cached_property
    def oracle(self) -> "Oracle":
        from throwbook.odds.questions import Oracle

        return Oracle(self.machine)

    def _ask(
        self,
        answer: Callable[["Posed"], Answer],
        rule: str,
        inputs: Inputs,
        of: str | None,
        dm: int,
        answers: Mapping[str, Plain] | None,
        things: Things | None,
    ) -> Answer:
        from throwbook.odds.stages import Posed
        from throwbook.runtime.watching import Watcher

        binder = self.binders[rule]
        question = self._question(binder.routine, of, inputs, things or {}) if of else None
        asker = answers and self._asker(binder, answers)

        def posed(watcher: Watcher | None = None) -> "Posed":
            run = Run()
            frame = binder.bind(inputs, things and copied(things), run, watcher.watch if watcher else None)
            return Posed(binder.bound, question, frame, tuple(run.roots), _checked_dm(dm), asker or None)

        def tell() -> list[str]:
            watcher = Watcher(binder, inputs)
            reach = self.oracle.reach(posed(watcher))
            watcher.slots_read |= reach.slots
            given = {name_key(name): name for name in answers or ()}
            unasked = [name for key, name in given.items() if key not in reach.asks]
            unread = watcher.unread(reach.reads)
            return [
                *notices.defaults_answered((name, None) for name in sorted(reach.asks - given.keys())),
                *notices.stand_ins(binder.inputs, inputs, things),
                *notices.ignored(unread, dm * (not reach.takes_dm), unasked, "These odds do not depend on"),
            ]

        frame: Frame = []
        try:
            frame = (asked := posed()).frame
            found = answer(asked)
        except _FAULTS as fault:
            self._explain(fault, binder, frame, Run(), notices.stand_ins(binder.inputs, inputs, things))
        found.tell = tell
        return found

    def _question(self, rule: Routine, text: str, inputs: Inputs, things: Things) -> Routine:
        from throwbook.compile.questions import called_in, compile_question

        if (key := (rule.id, text, called := called_in(text, rule, inputs, things))) not in self._questions:
            self._questions[key] = compile_question(text, rule, called, self.program, self.checked.written)
        return self._questions[key]

    def _explain(self, fault: Exception, binder: Binder, frame: Frame, run: Run, stand_ins: list[str]) -> NoReturn:
        if isinstance(fault, Missing):
            found = binder.explain(fault, frame)
            problems = [found._replace(message=" ".join([found.message, *stand_ins]))]
        elif isinstance(fault, OutOfDice):
            wanted = fault.wanted
            problems = [problem("dice", f"Too few dice were given. Next comes {wanted.purpose}, {wanted.dice} short.")]
        elif isinstance(fault, ThrowbookError):
            problems = fault.problems
        else:
            chain = " > ".join(run.chain[:6]) or binder.routine.name
            problems = [problem("limit", f"This roll nests rules and values past the limit: {chain}.")]
        raise ThrowbookError(with_sources(problems, self.checked.sources)) from fault


def _checked_dm(dm: int) -> int:
    return dm if abs(dm) <= limits.NUMBER else fail("limit", f"That DM is past the limit of {limits.NUMBER:,}.")
