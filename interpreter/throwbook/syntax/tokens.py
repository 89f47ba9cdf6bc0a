"""Splits a line into words, numbers, dice, text and signs, however they were typed or pasted."""

import re

DASHES = "-−–—‐‑‒﹣－"
SIGNS = {**dict.fromkeys(DASHES, "-"), "×": "*", "÷": "/", "＋": "+"}

WORD = re.compile(r"[^\W\d]\w*")
QUALIFIED = re.compile(r"\w[\w-]*:[^\W\d]\w*")
TOKEN = re.compile(
    r"""[\s\u200b\ufeff]*(?:
        (?P<END>\#.*|$)
      | (?P<DICE>[0-9]*[dD](?:[0-9]+|%)?(?!\w))
      | (?P<NUMBER>[0-9]+)
      | (?P<NAME>[^\W\d]\w*)
      | (?P<TEXT>"(?:[^"\\]|\\.)*+" | “(?:[^”\\]|\\.)*+” | ["“”„](?:[^"“”\\]|\\.)*+["“”])
      | (?P<SIGN>.)
    )""",
    re.VERBOSE,
)
NAMES_SOMETHING = re.compile(r"\s*[:=.]")
"""What follows a word that is a name, even though it is spelt like a keyword."""


class LineFault(Exception):
    def __init__(self, message: str, line: int, column: int, code: str = "syntax") -> None:
        self.message, self.line, self.column, self.code = message, line, column, code


def unescape(text: str) -> str:
    return re.sub(r'\\(["“”\\{}n])', lambda found: "\n" if found[1] == "n" else found[1], text)


def quote(text: str) -> str:
    return '"' + escape(text) + '"'


def escape(text: str) -> str:
    return re.sub(r'["\\{}]', r"\\\g<0>", text).replace("\n", "\\n").replace("\r", " ")


def name_from(text: str, longest: int = 40) -> str:
    """A name made of the first words of some text, or "" if it has none."""
    name = ""
    for word in re.findall(r"[^\W_]+", re.sub("['’]", "", text.lower())):
        if name and len(name) + len(word) >= longest:
            break
        name = f"{name}_{word}" if name else word[:longest]
    return name if not name or WORD.fullmatch(name) else f"n{name}"
