"""Makes a new pack to start from."""

import json
import re
from collections.abc import Mapping, Sequence
from importlib import resources
from pathlib import Path

from throwbook.api.loading import load
from throwbook.base.problems import fail
from throwbook.base.version import FORMAT
from throwbook.base.words import did_you_mean
from throwbook.base.writing import create_folder
from throwbook.packs import files
from throwbook.syntax.tokens import name_from

_STARTER = "starter"
"""The bundled pack that holds a first house rule and its example."""
_SCHEMA_FILE = ".manifest.schema.json"


def pack_name(folder: Path) -> str:
    name = re.sub("[^a-z0-9]+", "-", name_from(folder.resolve().name, 100)).strip("-")
    return name or "my-rules"


def manifest_files(facts: Mapping[str, str], requires: Sequence[str]) -> dict[str, str]:
    """A pack.yaml, with the schema beside it so that editors can check it offline."""

    def scalar(text: str) -> str:
        return text if re.fullmatch(r"\w[\w .,()/-]*\w\.?", text) else json.dumps(text)

    lines = [f"# yaml-language-server: $schema={_SCHEMA_FILE}", f"format: {FORMAT}"]
    lines += [f"{key}: {scalar(value)}" for key, value in facts.items()]
    lines += ["requires:", *(f"  - {name}" for name in requires)] if requires else []
    schema = resources.files("throwbook.schemas").joinpath("manifest.schema.json").read_text("utf-8")
    return {"pack.yaml": "\n".join(lines) + "\n", _SCHEMA_FILE: schema}


def new_pack(folder: Path, source: str | None = None) -> list[str]:
    """Gives the names of the files written."""
    name = pack_name(folder)
    facts = {"name": name, "title": name.replace("-", " ").capitalize(), "version": "0.1.0"}
    if files.bundled(name) and name != source:
        fail("duplicate-name", f"A bundled pack is called {name}. Choose another name, or copy it with --from {name}.")
    if source is None:
        contents = _copy(_STARTER, {**facts, "description": "Say here what these rules change."})
    else:
        contents = _copy(source, {**facts, "description": f"A copy of {source}."})
    create_folder(folder, contents)
    return sorted(file for file in contents if file != _SCHEMA_FILE)


def _copy(source: str, facts: Mapping[str, str]) -> dict[str, str]:
    location = files.bundled(source)
    if location is None:
        fail(
            "missing-pack",
            f"No bundled pack is called {source}." + did_you_mean(source, files.bundled_names(), "There are"),
        )
    packs = load(location).packs
    own = packs[-1]
    # A pack that only gathers others is copied with all of them, or there would be nothing to edit.
    whole = own.gathers
    contents = {}
    for index, pack in enumerate(packs if whole else [own], 1):
        found = files.read(files.location_of(pack))
        # Files are read in name order, which keeps each amendment after those that it builds on.
        prefix = f"{index}-{pack.name}/" if whole else ""
        for file, data in {**found.rules, **found.examples}.items():
            text = files.decode(data, file)
            contents[prefix + Path(file).name] = (
                re.sub(r"(?m)^ +with: .*\n", "", text) if whole and file in found.examples else text
            )
    kept = {key: text for key, text in (("source", own.source), ("provenance", own.provenance)) if text}
    return {**contents, **manifest_files({**facts, **kept}, [] if whole else own.requires)}
