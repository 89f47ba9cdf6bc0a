"""Commands for the user to paste, quoted for their shell."""

import os
import re
import shlex
import sys
from collections.abc import Iterable

_PLAIN_ON_WINDOWS = r"[\w+=:./\\-]+"
_SAFE_IN_DOUBLE_QUOTES = r'[^$`%!"“”„]*[^$`%!"“”„\\]'


def command_line(words: Iterable[str], platform: str = sys.platform) -> str:
    """On Windows, Git Bash is known by its MSYSTEM variable, and the Command Prompt by PROMPT."""
    return " ".join(map(_for_windows if platform == "win32" and "MSYSTEM" not in os.environ else _for_unix, words))


def _for_unix(word: str) -> str:
    """A backslash stands outside the quotes, where bash, zsh and fish all read it alike."""
    return "\\\\".join(part and shlex.quote(part) for part in word.split("\\")) or "''"


def _for_windows(word: str) -> str:
    """Nearly every word can be written so that PowerShell and the Command Prompt read it alike."""
    if re.fullmatch(_PLAIN_ON_WINDOWS, word):
        return word
    if re.fullmatch(_SAFE_IN_DOUBLE_QUOTES, word):
        return f'"{word}"'
    if "PROMPT" not in os.environ:
        return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
    # A program takes backslashes before a quote in pairs, and the Command Prompt expands % even inside quotes.
    parts = (re.sub(r'(\\*)("|\Z)', r"\1\1\2\2", part) for part in word.split("%"))
    return "^%".join(f'"{part}"' for part in parts)
