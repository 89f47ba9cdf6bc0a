"""A checked ruleset, and what can be asked of it."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, NoReturn

from throwbook.base import limits
from throwbook.base.problems import Refused, Report, ThrowbookError, did_you_mean, fail, problem, with_sources
from throwbook.base.tree import NAMESPACES, RULES, Node
from throwbook.packs.names import Names, ambiguity, qualified
from throwbook.runtime.dice import Dice, GivenDice, OutOfDice, RandomDice, new_seed
from throwbook.runtime.inputs import Binder, Inputs
from throwbook.runtime.outcome import Roll
from throwbook.runtime.program import OnDemand, Program
from throwbook.runtime.things import Frame, Missing, Run, Thing, copied
from throwbook.runtime.typed_values import name_key

if TYPE_CHECKING:
    from fractions import Fraction

    from throwbook.odds.answer import Odds
    from throwbook.odds.relevance import Reads
    from throwbook.odds.sampling import Estimate

Things = Mapping[str, Thing]
"""A scene's things, by lower-case name."""

_UNSEEDED = RandomDice()
_NO_INPUTS: Inputs = {}
_FAULTS = (Missing, OutOfDice, RecursionError, ThrowbookError)


class Ruleset:
    """Made by `throwbook.load`. Nothing that is asked of it changes it."""

    def __init__(self, checked: Node) -> None:
        self.packs: list[Node] = checked["packs"]
        """Each pack's manifest facts, in layering order."""
        self.names = Names(self.packs, checked["definitions"])
        self.codes: Mapping[str, Node] = checked["codes"]
        self.sources: Mapping[str, str] = checked["sources"]
        self.untraced = Program(self.names, self.codes, traced=False)
        self.traced = Program(self.names, self.codes, traced=True, untraced=self.untraced)
        self.binders: dict[str, Binder] = OnDemand(lambda name: Binder(self.untraced, self.rule(name)["id"]))
        self._questions: dict[tuple[str, str], Node] = {}

    @property
    def definitions(self) -> list[Node]:
        """Everything that the packs define, in the parsed form and with every overlay applied."""
        return list(self.names.definitions.values())

    @property
    def title(self) -> str:
        """The titles of the packs that were asked for."""
        chosen = sorted(
            (pack for pack in self.packs if pack["chosen"]), key=lambda pack: (pack["lone"], not pack["gathers"])
        )
        return " + ".join(pack.get("title") or pack["name"] for pack in chosen)

    @property
    def notices(self) -> list[str]:
        """What a user must be told wherever these packs are used."""
        reconstructed = (pack["name"] for pack in self.packs if pack.get("provenance") == "reconstructed")
        return [f"{name} is a reconstruction, not the original text." for name in reconstructed]

    def rules(self) -> list[Node]:
        return [definition for definition in self.definitions if definition["is"] in RULES]

    def find(self, name: str) -> list[Node]:
        """Every definition of that name."""
        pack, colon, bare = name.strip().rpartition(":")
        key = pack + colon + name_key(bare)
        found = [each for space in dict.fromkeys(NAMESPACES.values()) for each in self.names.candidates(space, key)]
        return sorted(found, key=lambda each: each["is"] not in RULES)

    def rule(self, name: str) -> Node:
        found = self.find(name)
        rules = [each for each in found if each["is"] in RULES]
        if len(rules) > 1:
            fail("ambiguous-name", ambiguity(name, rules))
        if found and not rules:
            fail("bad-input", f"{name} is a {found[0]['is']}, and only a task, table or procedure can be rolled.")
        if not rules:
            hint = did_you_mean(name, (each["name"] for each in self.rules())) or " `throwbook list` shows them all."
            fail("unknown-name", f"There is no rule called {name}.{hint}")
        return rules[0]

    def name_of(self, definition: Node) -> str:
        """The name to type: `pack:name` where the bare one would be ambiguous."""
        twins = self.names.candidates(NAMESPACES[definition["is"]], definition["name"])
        return qualified(definition) if len(twins) > 1 else str(definition["name"])

    def roll(
        self,
        rule: str,
        inputs: Inputs = _NO_INPUTS,
        *,
        dice: Dice | Iterable[int] | None = None,
        seed: int | None = None,
        dm: int = 0,
        things: Things | None = None,
    ) -> Roll:
        """Raises Refused if the rule does not allow it, and ThrowbookError if an input or the dice are at fault."""
        binder = self.binders[rule]
        source: Any = _UNSEEDED if seed is None else RandomDice(seed)
        if dice is not None:
            source = dice if hasattr(dice, "faces") else GivenDice(dice)
        frame: Frame = []
        try:
            frame = binder.bind(inputs, things)
            frame[0] = run = Run(source, dm and _checked_dm(dm))
            result = self.traced.rules[binder.rule](frame)
            if type(source) is GivenDice:
                source.check_all_used()
        except _FAULTS as fault:
            self._explain(fault, binder, frame)
        return Roll(binder, frame, result, seed if dice is None else None, run)

    def odds(
        self,
        rule: str,
        inputs: Inputs = _NO_INPUTS,
        *,
        of: str | None = None,
        dm: int = 0,
        things: Things | None = None,
    ) -> "Odds":
        """The exact chance of each result or, with `of`, of each value of an expression on the final state."""
        from throwbook.odds.answer import exact_odds

        def work_out(id_: str, frame: Frame, question: Node | None) -> "Odds":
            return exact_odds(self.untraced, self.reads, id_, frame, question, _checked_dm(dm))

        odds: Odds = self._ask(work_out, rule, inputs, of, things)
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
        things: Things | None = None,
        progress: Callable[[int], object] | None = None,
    ) -> "Estimate":
        """The same questions as `odds`, by sampling. `progress` is told the size of each batch of rolls."""
        from throwbook.odds.sampling import estimate

        if rolls < 1:
            fail("bad-input", "It takes at least one roll to estimate anything.")

        def sample(id_: str, frame: Frame, question: Node | None) -> "Estimate":
            seeded = new_seed() if seed is None else seed
            return estimate(self.untraced, id_, frame, question, _checked_dm(dm), rolls, seeded, progress)

        found: Estimate = self._ask(sample, rule, inputs, of, things)
        if len(found.refusals) == 1 and not found.counts:
            raise Refused(next(iter(found.refusals)))
        return found

    def row_chances(self, table: Node) -> "list[Fraction] | None":
        """The chance of each row of a table with no DM that depends on an input. None if its dice do."""
        from throwbook.odds.rows import row_chances

        return row_chances(self.untraced, self.reads, table["id"]) if table["is"] == "table" else None

    @cached_property
    def reads(self) -> "Reads":
        from throwbook.odds.relevance import Reads

        return Reads(self.codes)

    def _ask(self, answer: Callable[..., Any], rule: str, inputs: Inputs, of: str | None, things: Things | None) -> Any:
        binder = self.binders[rule]
        question = self._question(binder.rule, of) if of else None
        frame: Frame = []
        try:
            frame = binder.bind(inputs, things and copied(things))
            return answer(binder.rule, frame, question)
        except _FAULTS as fault:
            self._explain(fault, binder, frame)

    def _question(self, rule: str, text: str) -> Node:
        if (rule, text) not in self._questions:
            from throwbook.compile.compiler import Resolver
            from throwbook.syntax.formulas import read_formula

            report = Report()
            report.sources["--of"] = text
            try:
                formula = read_formula(text, ("", "--of"))
            except ThrowbookError as error:
                raise ThrowbookError(with_sources(error.problems, report.sources)) from None
            question = Resolver(self.names, report).question(formula, self.names.definitions[rule], self.codes)
            report.stop_on_errors()
            self._questions[rule, text] = question
        return self._questions[rule, text]

    def _explain(self, fault: Exception, binder: Binder, frame: Frame) -> NoReturn:
        if isinstance(fault, Missing):
            problems = [binder.explain(fault, frame)]
        elif isinstance(fault, OutOfDice):
            problems = [problem("dice", f"Too few dice were given. Next comes {fault.purpose}, {fault.short} short.")]
        elif isinstance(fault, ThrowbookError):
            problems = fault.problems
        else:
            chain = " > ".join(frame[0].chain[:6]) if frame and frame[0] else binder.name
            problems = [problem("limit", f"This roll nests rules and values past the limit: {chain}.")]
        raise ThrowbookError(with_sources(problems, self.sources)) from fault


def _checked_dm(dm: int) -> int:
    return dm if abs(dm) <= limits.NUMBER else fail("limit", f"That DM is past the limit of {limits.NUMBER:,}.")
