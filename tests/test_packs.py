"""Finding packs, reading their manifests, and staying inside them."""

import os
import stat
import zipfile
from pathlib import Path

import pytest

import throwbook
from helpers import GARDEN, codes, fault, pack, roll, write


def zipped(name, files):
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
        for entry, text in files.items():
            archive.writestr(entry, text)
    return name


@pytest.mark.parametrize("top", ["", "garden-main/", "downloads/garden/", "garden\\"])
def test_zips(top):
    clutter = {
        f"__MACOSX/{top}._main.rules": "\0\1",
        f"{top}.DS_Store": "\0",
        f"{top}._pack.yaml": "\0",
        f"{top}README.md": "Hi",
        zipfile.ZipInfo("."): "",
    }
    name = zipped("garden.zip", {f"{top}pack.yaml": "name: garden", f"{top}rules/main.rules": GARDEN, **clutter})
    assert throwbook.check(name) == []
    assert roll(throwbook.load(pack("mine", requires=["garden"])), "weather", 3).result == "rain"


@pytest.mark.parametrize(
    "entry", ["../evil.rules", "/evil.rules", "a/../../evil.rules", "C:/evil.rules", "..\\evil.rules"]
)
def test_no_zip_entry_leads_outside(entry):
    assert codes(throwbook.check(zipped("a.zip", {"pack.yaml": "name: a", entry: ""}))) == ["unsafe-path"]


def test_no_link_leads_outside():
    link = zipfile.ZipInfo("a.rules")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    assert codes(throwbook.check(zipped("a.zip", {"pack.yaml": "name: a", link: "../secret"}))) == ["unsafe-path"]
    write("secret", "password")
    for name, link_name, target in (("b", "x.rules", "../secret"), ("c", "inner", "..")):
        os.symlink(target, Path(pack(name), link_name))
        [found] = throwbook.check(name)
        assert (found.code, found.place.source) == ("unsafe-path", "")


def test_a_pipe_in_a_pack_is_refused_and_not_waited_on():
    os.mkfifo(Path(pack("a"), "x.rules"))
    assert codes(throwbook.check("a")) == ["unreadable"]


@pytest.mark.parametrize(
    ("wanted", "fits"),
    [
        ("", True),
        ("1.10", True),
        ("1.1", False),
        (">=1.9 <2", True),
        (">=1.9, <1.10", False),
        ("^1.2", True),
        ("~1.2", False),
        ("1.x", True),
        ("== 1.10.0", True),
        (">2", False),
    ],
)
def test_version_ranges(wanted, fits):
    pack("base", version="1.10")
    found = throwbook.check(pack("top", requires=[f"base {wanted}"]))
    assert [(each.code, len(each.also)) for each in found] == ([] if fits else [("pack-version", 1)])


@pytest.mark.parametrize(
    "requires",
    ["base", "[base]", "\xa0base", "\n-\tbase", "\n\t- base", "\n  base: 1.10", "\n  - base: '>=1'", "Base >=1, <2"],
)
def test_ways_to_write_requires(requires):
    pack("base", version="1.10")
    write("top/pack.yaml", f"\ufeffName: top\r\nrequires: {requires}".encode())
    assert [each["name"] for each in throwbook.load("top").packs] == ["base", "top"]


def test_missing_packs_and_cycles():
    missing = fault(throwbook.load, pack("a", requires=["vehicle-combta"]))
    assert (missing.place.line, missing.message.endswith("Did you mean vehicle-combat?")) == (3, True)
    pack("b", requires=["c"])
    [cycle] = throwbook.check(pack("c", requires=["b"]))
    assert {Path(place.file).parent.name for place in (cycle.place, *cycle.also)} == {"b", "c"}
    assert codes(throwbook.check(pack("d", requires=["../b"]))) == ["schema"]


def test_plain_values_keep_their_spelling():
    write("a/pack.yaml", "name: 08\ntitle: no\nversion: 1.10\ndescription: “Quoted”")
    facts = throwbook.load("a").packs[0]
    assert [facts[key] for key in ("name", "title", "version", "description")] == ["08", "no", "1.10", "Quoted"]


@pytest.mark.parametrize(
    ("manifest", "line", "says"),
    [
        ("name: a\ntitle: x\ntitle: y", 3, "given twice"),
        ("name: a\ntitle: Book 4: Mercenary", 2, "colon in quotes"),
        ("name: a\n7: x", 2, 'no use for "7"'),
        ("name: a\nreqires: b", 2, "Did you mean requires?"),
        ("name: a\nformat: 2\nnovelty: x", 2, "Upgrade"),
        ("name: my rules", 1, "such as my-rules"),
        ("", 1, "lacks name"),
        ('name: "\\UFFFFFFFF"', 1, "not valid YAML"),
        ("- a", 1, "key: value"),
        ("name: a\ntitle: *x", 2, "in quotes"),
    ],
)
def test_manifest_faults(manifest, line, says):
    write("a/pack.yaml", manifest)
    [found] = throwbook.check("a")
    assert (found.place.line, says in found.message) == (line, True), found


def test_a_tag_in_yaml_runs_nothing():
    write("a/pack.yaml", "name: a\ntitle: !!python/object/apply:os.mkdir [made]")
    assert (codes(throwbook.check("a")), Path("made").exists()) == (["schema"], False)
