"""Starts `throwbook serve` on a free port of this computer."""

import json
import subprocess
from contextlib import contextmanager

from helpers import PROGRAM


@contextmanager
def served(*options):
    command = [*PROGRAM, "serve", "--no-browser", "--port", "0", "--json", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield json.loads(process.stdout.readline())["url"]
        finally:
            process.kill()
        assert "Traceback" not in process.stderr.read()
