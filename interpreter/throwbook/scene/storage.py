"""A scene's file and its log, changed together or not at all.

A change first writes the new scene to a pending file, then appends its log entry, and then renames the pending file
over the scene. The rename is the moment at which it counts: an entry whose pending file is still there never
happened, and the next writer says so in the log.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypedDict, cast

from throwbook.base import limits
from throwbook.base.problems import fail
from throwbook.base.shell_words import command_line
from throwbook.base.writing import encoded_like, replace_file, reporting
from throwbook.packs.files import decode, read_file
from throwbook.scene.entries import Entry

_WAIT_SECONDS = 60
_TAIL_BYTES = 16_384
_ENTRY_TYPES = {"number": int, "action": str, "time": str, "summary": str, "lines": list, "packs": list}
_LISTS_IF_THERE = ("notices", "echoed")


class _Void(TypedDict):
    """Says that the entry of that number never happened."""

    number: int
    void: bool


class Storage:
    def __init__(self, label: str) -> None:
        self.label = label
        if "\0" in label or os.path.isdir(label or ".") or label.endswith(("/", os.sep)):
            fail("unreadable", f'A scene is a file, such as fight.yaml, and "{label}" cannot name one.')
        self.path = Path(os.path.realpath(label))
        if not self.path.name:
            fail("unreadable", f"{label} leads to a folder, and a scene is a file.")
        self.log = self.path.with_name(self.path.name + ".log")

    def check_exists(self) -> None:
        if not os.path.exists(self.path):
            command = command_line(["throwbook", "scene", "new", self.label])
            fail("unreadable", f"There is no scene {self.label}. Start one with `{command}`.")

    def read(self) -> tuple[str, bytes]:
        self.check_exists()
        data = read_file(self.path, self.label, limits.YAML_BYTES)
        return decode(data, self.label), data

    @contextmanager
    def locked(self) -> Iterator[None]:
        import filelock

        lock = filelock.FileLock(self.path.with_name(f".{self.path.name}.lock"), timeout=_WAIT_SECONDS)
        with reporting(self.label):
            try:
                lock.acquire(poll_interval=0.01)
            except filelock.Timeout:
                fail("unreadable", f"Another command has held {self.label} for {_WAIT_SECONDS} seconds.")
        try:
            yield
        finally:
            lock.release()

    def _pending(self, number: int) -> Path:
        return self.path.with_name(f".{self.path.name}.pending-{number}")

    def commit(self, text: str, replacing: bytes | None, entry: Entry) -> Entry:
        """Called while locked. `replacing` is what the file held when it was read, or None for a new scene."""
        data = encoded_like(text, replacing or b"")
        if len(data) > limits.YAML_BYTES:
            fail("limit", f"That would take the scene past the limit of {limits.YAML_BYTES:,} bytes.")
        if replacing is not None and not os.access(self.path, os.W_OK):
            fail("unreadable", f"{self.label} is read-only.")
        if os.path.islink(self.log):
            fail("unsafe-path", f"The log of {self.label} is a link, and is not written through.")
        with reporting(self.label):
            entry["number"] = self._next_number()
            pending, logged = self._pending(entry["number"]), False
            try:
                pending.unlink(missing_ok=True)
                with pending.open("xb") as file:
                    file.write(data)
                    file.flush()
                    os.fsync(file.fileno())
                if (self.path.read_bytes() if self.path.exists() else None) != replacing:
                    fail("would-overwrite", f"{self.label} was saved by something else just now.", advice="Try again.")
                logged = True
                self._append(entry)
                replace_file(pending, self.path)
            except BaseException:
                # Once the entry may be in the log, the pending file is what shows that it does not count.
                last = self._last() if logged else None
                if not last or last["number"] != entry["number"] or "void" in last:
                    with suppress(OSError):
                        pending.unlink()
                raise
        return entry

    def _next_number(self) -> int:
        last = self._last()
        if last is None:
            return 1
        if "void" not in last:
            if not self._pending(last["number"]).exists():
                return last["number"] + 1
            self._append(_Void(number=last["number"], void=True))
        return last["number"]

    def _append(self, record: Entry | _Void) -> None:
        with self.log.open("a+b") as file:
            end = file.seek(0, os.SEEK_END)
            file.seek(max(end - 1, 0))
            torn = end and file.read(1) != b"\n"
            file.write(b"\n" * torn + json.dumps(record).encode() + b"\n")
            file.flush()
            os.fsync(file.fileno())

    def _last(self) -> Entry | _Void | None:
        return next(self._backwards(), None)

    def _backwards(self) -> Iterator[Entry | _Void]:
        """The log's records from its end, reading no more than is asked for."""
        if not os.path.isfile(self.log):
            return
        with reporting(self.log), self.log.open("rb") as file:
            position, size, partial = file.seek(0, os.SEEK_END), _TAIL_BYTES, b""
            while position:
                size = min(size * 2, position)
                position = file.seek(position - size)
                lines = (file.read(size) + partial).split(b"\n")
                partial = lines.pop(0) if position else b""
                yield from filter(None, map(_record, reversed(lines)))

    def entries(self) -> Iterator[Entry]:
        """What has happened, latest first."""
        voided = None
        for index, record in enumerate(self._backwards()):
            if "void" in record:
                voided = record["number"]
            elif record["number"] == voided:
                voided = None
            elif index or not self._pending(record["number"]).exists():
                yield record


def _record(line: bytes) -> Entry | _Void | None:
    """None for a line that was cut short or spoilt."""
    try:
        record: object = json.loads(line)
    except (ValueError, RecursionError):
        return None
    if not isinstance(record, dict):
        return None
    wanted = {"number": int} if "void" in record else _ENTRY_TYPES
    sound = all(isinstance(record.get(key), type_) for key, type_ in wanted.items())
    sound = sound and all(isinstance(record.get(key, []), list) for key in _LISTS_IF_THERE)
    return cast(Entry | _Void, record) if sound else None
