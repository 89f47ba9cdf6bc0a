"""Tab completion and pasted hints, in real shells."""

import json
import os
import pty
import select
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from helpers import GARDEN, PROGRAM, pack, run, write
from throwbook.base.shell_words import command_line

SHELLS = {
    "bash": (["--norc", "-i"], 'eval "$(throwbook completion bash)"'),
    "zsh": (["-f", "-i"], 'eval "$(throwbook completion zsh)"'),
    "fish": (["--no-config", "-i"], "throwbook completion fish | source"),
}
# What is typed, and the words that the command then gets. An X after a Tab shows whether a space was added.
TABS = [
    ("roll repair_e\tX", ["roll", "repair_electronics", "X"]),
    ("roll attack wea\tautorif\tX", ["roll", "attack", "weapon=autorifle", "X"]),
    ("diff --with=tech\tX", ["diff", "--with=tech-penetration", "X"]),
    ("check my\tgar\tX", ["check", "my packs/garden/X"]),
    ("roll --rules ~/my\tgar\t harv\t\t", ["roll", "--rules", "HOME/my packs/garden", "harvest", "target="]),
    ("list --scene big\tX", ["list", "--scene", "big fight.yaml", "X"]),
]
STAND_IN = """#!/bin/sh
if [ -n "$_THROWBOOK_COMPLETE" ] || [ "$1" = completion ]; then exec {} "$@"; fi
printf '%s\\n' "$@" > words
echo "got them"
"""


@pytest.fixture(params=SHELLS)
def shell(request):
    if not shutil.which(request.param):
        assert not os.environ.get("THROWBOOK_NO_SKIPS"), f"{request.param} is not installed"
        pytest.skip(f"{request.param} is not installed")
    return request.param


def wait_for(screen, wanted):
    seen = b""
    while wanted not in seen:
        assert select.select([screen], [], [], 120)[0], seen
        seen += os.read(screen, 4096)


def test_tab(shell, tmp_path):
    pack("garden", GARDEN)
    os.renames("garden", "my packs/garden")
    write("big fight.yaml", "")
    Path(write("bin/throwbook", STAND_IN.format(shlex.join(PROGRAM)))).chmod(0o755)
    # Given this folder, fish does not set about reading every manual page.
    Path(".local/share/fish/generated_completions").mkdir(parents=True)
    options, start_up = SHELLS[shell]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    environment |= {"HOME": str(tmp_path), "PATH": f"{tmp_path}/bin:{os.environ['PATH']}", "TERM": "dumb"}
    screen, terminal = pty.openpty()
    start = [sys.executable, "-c", "import os, sys; os.login_tty(0); os.execvp(sys.argv[1], sys.argv[1:])"]
    with subprocess.Popen([*start, shell, *options], stdin=terminal, env=environment) as process:
        try:
            os.write(screen, f"{start_up}; throwbook\n".encode())
            wait_for(screen, b"got them")
            got = []
            for typed, _ in TABS:
                os.write(screen, f"throwbook {typed}\n".encode())
                wait_for(screen, b"got them")
                words = Path("words").read_text().replace(str(tmp_path), "HOME").splitlines()
                got.append([word.removesuffix("/") for word in words])
        finally:
            process.kill()
            os.close(screen)
            os.close(terminal)
    assert got == [words for _, words in TABS]


def test_a_hint_gives_the_shell_its_words_unchanged(shell):
    words = ["a=1", "my pack", "it's", "$(date) `date`", "a\\", "\\\\'; date", "", "*", "~", "é"]
    line = command_line([sys.executable, "-c", "import json, sys; print(json.dumps(sys.argv[1:]))", *words])
    assert json.loads(subprocess.run([shell, SHELLS[shell][0][0], "-c", line], capture_output=True).stdout) == words


@pytest.mark.parametrize(
    ("variable", "word", "quoted"),
    [
        ("", r"packs\mine", r"packs\mine"),
        ("", r"C:\Tom's packs\mine", '"C:\\Tom\'s packs\\mine"'),
        ("PROMPT", "team=a,b & c", '"team=a,b & c"'),
        ("", "it's $5", "'it''s $5'"),
        ("PROMPT", "%PATH%", '""^%"PATH"^%""'),
        ("PROMPT", 'a "b" c\\', '"a ""b"" c\\\\"'),
        ("MSYSTEM", "my pack", "'my pack'"),
    ],
)
def test_a_hint_on_windows(monkeypatch, variable, word, quoted):
    for name in ("PROMPT", "MSYSTEM"):
        monkeypatch.setenv(name, "x") if name == variable else monkeypatch.delenv(name, raising=False)
    assert command_line([word], "win32") == quoted


def test_the_hint_for_a_missing_scene_can_be_pasted():
    assert "`throwbook scene new 'big fight.yaml'`" in run("list --scene 'big fight.yaml'", status=1)
