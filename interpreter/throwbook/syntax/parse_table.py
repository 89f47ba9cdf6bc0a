"""The LALR table that Lark makes of grammar.lark. That takes long, so it is kept as JSON between runs."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias, get_args

from throwbook.base.remembering import read_kept, write_kept

Start: TypeAlias = Literal["top_line", "field_line", "lookup_line", "rule_line", "note_line", "change_line", "formula"]

END = "$END"
GRAMMAR = Path(__file__).with_name("grammar.lark")


class Production(NamedTuple):
    symbol: str
    """In angle brackets, apart from the keywords."""
    length: int
    kept: Sequence[int | None]
    """Which of its symbols the builder gets. None stands for an absent one."""
    builder: str
    """Empty where what is kept goes on to the rule above."""
    passes_one: bool
    """One thing alone goes on without the builder."""


class ParseTable(NamedTuple):
    actions: Sequence[dict[str, int]]
    """By state, then by keyword, sign or symbol: the state to shift to, or ~n to reduce by production n."""
    productions: Sequence[Production]
    first_states: dict[str, int]
    last_states: dict[str, int]
    spellings: frozenset[str]
    """Every keyword and sign."""


@cache
def parse_table() -> ParseTable:
    source = GRAMMAR.read_bytes() + Path(__file__).read_bytes()
    if (body := read_kept("grammar.table", source)) is None:
        body = json.dumps(build(), separators=(",", ":"), default=sorted).encode()
        write_kept("grammar.table", body, source)
    actions, productions, first, last, spellings = json.loads(body)
    return ParseTable(actions, [Production(*each) for each in productions], first, last, frozenset(spellings))


def build() -> ParseTable:
    from lark import Lark
    from lark.grammar import Rule, Terminal
    from lark.parsers.lalr_analysis import Shift

    def production(rule: Rule) -> Production:
        symbols = iter(enumerate(rule.expansion))
        kept: list[int | None] = []
        for absent in rule.options.empty_indices or [False] * len(rule.expansion):
            index, symbol = (None, None) if absent else next(symbols)
            if rule.options.keep_all_tokens or not (isinstance(symbol, Terminal) and symbol.filter_out):
                kept.append(index)
        name = str(rule.origin.name)
        builder = "" if name.startswith("_") else str(rule.alias or name)
        return Production(f"<{name}>", len(rule.expansion), kept, builder, rule.options.expand1 and not rule.alias)

    lark = Lark(GRAMMAR.read_text("utf-8"), parser="lalr", lexer="basic", start=list(get_args(Start)))
    table = lark.parse_interactive(start="formula").parser_state.parse_conf.parse_table
    spellings = {terminal.name: terminal.pattern.value for terminal in lark.terminals}
    names = {rule.origin.name: f"<{rule.origin.name}>" for rule in lark.rules} | spellings
    numbers = {rule: number for number, rule in enumerate(lark.rules)}
    actions = [
        {names.get(name, name): to if action is Shift else ~numbers[to] for name, (action, to) in row.items()}
        for _, row in sorted(table.states.items())
    ]
    productions = [production(rule) for rule in lark.rules]
    return ParseTable(actions, productions, table.start_states, table.end_states, frozenset(spellings.values()))
