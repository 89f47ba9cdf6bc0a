"""Finding packs, reading their manifests, and staying inside them."""

import os
import stat
import zipfile
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import throwbook
from helpers import GARDEN, codes, fault, pack, roll, write
from throwbook.base import limits, writing
from throwbook.base.problems import Report
from throwbook.packs import files
from throwbook.packs.examples import examples_of, overlay_named
from throwbook.packs.gather import available, gather
from throwbook.packs.manifest import read_manifest
from throwbook.syntax.quick_check import surely_fits
from throwbook.syntax.schema import faults
from throwbook.syntax.yaml_data import Document


def gathered(name, beside=files.packs_in):
    report = Report()
    packs = gather([files.locate(name)], lambda at: files.read(at) if files.is_pack(at.path) else None, report, beside)
    report.stop_on_errors()
    return [each.facts() for each in packs]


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
    assert [each.name for each in gathered("top")] == ["base", "top"]


def test_missing_packs_and_cycles():
    missing = fault(throwbook.load, pack("a", requires=["vehicle-combta"]))
    assert (missing.place.line, missing.message.endswith("Did you mean vehicle-combat?")) == (3, True)
    pack("b", requires=["c"])
    [cycle] = throwbook.check(pack("c", requires=["b"]))
    assert {Path(place.file).parent.name for place in (cycle.place, *cycle.also)} == {"b", "c"}
    assert codes(throwbook.check(pack("d", requires=["../b"]))) == ["schema"]


def test_plain_values_keep_their_spelling():
    write("a/pack.yaml", "name: 08\ntitle: no\nversion: 1.10\ndescription: “Quoted”")
    [facts] = gathered("a")
    assert [facts.name, facts.title, facts.version, facts.description] == ["08", "no", "1.10", "Quoted"]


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


@pytest.mark.parametrize(
    ("wanted", "fitting", "others"),
    [
        ("!=1.*", "0.9 2", "1 1.0.5 1.9"),
        ("!=1.2", "1.2.1 1.3", "1.2.0"),
        ("<=1.x", "0.1 1.9.9", "2"),
        ("<1.x", "0.9", "1 1.1"),
        (">1.x", "2", "1.9"),
        (">1.2.X", "1.3", "1.2.9"),
        (">=1.x.x", "1 2", "0.9"),
        ("^0", "0.0.1 0.9", "1"),
        ("^0.1", "0.1 0.1.9", "0.0.9 0.2"),
        ("^0.0", "0.0.9", "0.1"),
        ("^0.0.3", "0.0.3", "0.0.2 0.0.4"),
        ("~=1.2", "1.2 1.9", "1.1 2"),
    ],
)
def test_the_edges_of_version_ranges(wanted, fitting, others):
    [needed] = read_manifest(f"name: a\nrequires: b {wanted}", "pack.yaml").requirements
    versions = {each: read_manifest(f"name: b\nversion: {each}", "pack.yaml") for each in f"{fitting} {others}".split()}
    assert [each for each in versions if needed.allows(versions[each].numbers)] == fitting.split()


@pytest.mark.parametrize(("wanted", "label"), [("", "grit-10.zip"), ("<10", "download"), ("1", "grit-main")])
def test_a_pack_is_found_by_the_name_in_its_manifest(wanted, label):
    write("grit-main/pack.yaml", "name: grit\nversion: 1.5")
    write("download/pack.yaml", "name: Grit\nversion: 2")
    zipped("grit-10.zip", {"pack.yaml": "name: grit\nversion: 10"})
    write("broken.zip", "no zip")
    assert [each.label for each in gathered(pack("top", requires=[f"grit {wanted}"]))] == [label, "top"]


def test_a_pack_that_is_found_and_will_not_do_says_why():
    write("grit-2.zip", "no zip")
    assert fault(gathered, pack("top", requires=["grit 2"])).code == "unreadable"
    write("grit-1/pack.yaml", "name: grit\nversion: 1")
    assert fault(gathered, "top").code == "pack-version"


def test_no_folder_is_searched_for_a_pack_that_is_plainly_there():
    pack("base")
    found = gathered(pack("top", requires=["base", "traveller-core"]), beside=lambda folder: pytest.fail("searched"))
    assert [each.name for each in found] == ["base", "traveller-core", "top"]


def test_the_packs_at_hand():
    pack("mine")
    write("lone.rules", "")
    write("notes.txt", "")
    write("broken/pack.yaml", "[")
    assert [each.name for each in available() if not each.bundled] == ["lone", "mine"]


@pytest.mark.parametrize(
    ("text", "data"),
    [
        ("a: [null, Null, ~, 'null', \"~\", “null”, nullable]", ["", "", "", "null", "~", "null", "nullable"]),
        ("b: &B {x: 1}\nc: &C {x: 2, y: 2, z: 2}\na: {<<: [*B, *C], z: 3}", {"x": "1", "y": "2", "z": "3"}),
        ("a: 👩\u200d🚀", "👩\u200d🚀"),
        ('a: "\\ud83d\\udc69\\u200d\\ud83d\\ude80"', "👩\u200d🚀"),
        ("a: 'Raid #2' # note", "Raid #2"),
        ("a: “Raid #2” # note", "Raid #2"),
        ("a: ‘Jo’s #2’", "Jo’s #2"),
        ("b: &Jörg p:q\na: {x: p:q, y: *Jörg}", {"x": "p:q", "y": "p:q"}),
    ],
)
def test_yaml_as_people_write_it(text, data):
    assert Document(text, "a.yaml").data["a"] == data


def test_extents_cover_what_was_written():
    document = Document("a: null # x\nb: “c #d” # y\ne:\nf: [~, 👩]", "a.yaml")
    written = [
        document.text[start:end] for start, end, _ in map(document.extents.get, [("a",), ("b",), ("e",), ("f",)])
    ]
    assert written == ["null", "“c #d”", "", "[~, 👩]"]


def test_yaml_with_too_many_items_is_refused_before_it_is_read():
    assert fault(read_manifest, "]" + "," * limits.MANIFEST_ITEMS + ",", "pack.yaml").code == "limit"
    assert fault(Document, "]" + "," * limits.YAML_ITEMS + ",", "s.yaml").code == "limit"


WORDS = st.sampled_from(["", "1", "a", "a b", "1.2", "1/0", "5/12", "original", "x" * 10_001])
VALUES = st.recursive(
    WORDS, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["is", "a"]), inner)
)


def changed(sound, keys):
    changes = st.dictionaries(st.sampled_from([*keys.split(), "stray"]), VALUES | st.none(), max_size=2)
    return changes.map(lambda new: {key: value for key, value in (sound | new).items() if value is not None})


EXAMPLES = changed({"roll": "a", "result": "b"}, "name roll inputs answers with dice dm result state refused of odds")


@pytest.mark.parametrize(
    ("schema", "documents"),
    [
        ("manifest", changed({"name": "a"}, "format name title version provenance requires")),
        ("scene", changed({"format": "1", "things": {"a": {"is": "b"}}}, "format title notes rules with things")),
        ("examples", EXAMPLES.map(lambda example: {"examples": [example]})),
    ],
)
@given(data=st.data())
def test_the_quick_check_agrees_with_the_schema(schema, documents, data):
    document = data.draw(documents)
    assert surely_fits(schema, document) == (not list(faults(schema, document)))


def example(fields):
    write(f"{pack('mine')}/examples.yaml", f"examples:\n  - {{roll: r, {fields}}}")
    [found] = examples_of(gathered("mine")[0])
    return found


def test_an_example_is_read_whole():
    found = example(
        "inputs: a=1 b='x y', answers: luck=no, with: 'p, q', dice: 3 4, dm: -1, state: {a: {b: 2}}, odds: {x: 2 / 4}"
    )
    assert (found.name, found.inputs, found.answers, found.overlays) == (
        "r",
        {"a": "1", "b": "x y"},
        {"luck": "no"},
        ["p", "q"],
    )
    assert (found.dice, found.dm, found.state, found.odds) == ([3, 4], -1, {"a.b": "2"}, {"x": Fraction(1, 2)})
    assert [example(f"refused: {word}").refused for word in ("yes", "no", "too weak")] == [True, False, "too weak"]
    assert (found.rolls, example("odds: {x: 1}").rolls) == (True, False)


@pytest.mark.parametrize(
    ("fields", "code"), [("dice: 3 x", "dice"), ("inputs: a", "bad-input"), ("answers: a='b", "bad-input")]
)
def test_a_fault_in_an_example_has_its_place(fields, code):
    found = fault(example, f"result: a, {fields}")
    assert (found.code, found.place.line, found.place.column) == (code, 2, 26)


def test_an_example_names_only_packs():
    mine = example("result: a")
    pack("other")
    write("lone.rules", "")
    zipped("packed.zip", {"pack.yaml": "name: packed"})
    labels = [overlay_named(name, mine).label for name in ("other", "lone", "lone.rules", "packed", "Called_Shots")]
    assert labels == ["other", "lone.rules", "lone.rules", "packed.zip", "called-shots"]
    for name in ("notes.txt", "data.json", "plain", "folder/a.rules"):
        write(name, "secret")
    os.symlink("notes.txt", "link.rules")
    os.symlink("other", "linked")
    for name in ("notes.txt", "data.json", "plain", "folder", "folder/a.rules", "link", "linked", "../other", ".."):
        assert fault(overlay_named, name, mine).code == "missing-pack"


@pytest.mark.parametrize(("refusals", "text"), [(3, "new"), (99, "old")])
def test_replacing_a_file_that_something_holds(monkeypatch, refusals, text):
    path, replace, left = Path(write("a.txt", "old")), Path.replace, iter(range(refusals))

    def held(draft, target):
        if next(left, None) is not None:
            raise PermissionError(13, "Access is denied")
        replace(draft, target)

    monkeypatch.setattr(Path, "replace", held)
    monkeypatch.setattr(writing.time, "sleep", lambda seconds: None)
    if text == "old":
        assert fault(writing.write_file, path, "new", overwrite=True).code == "unreadable"
    else:
        writing.write_file(path, "new", overwrite=True)
    assert (path.read_text(), os.listdir()) == (text, ["a.txt"])


def test_a_saved_file_has_ordinary_permissions_or_keeps_its_own():
    saved, ordinary = Path("saved"), Path(write("ordinary", ""))
    writing.write_file(saved, "a")
    assert saved.stat().st_mode == ordinary.stat().st_mode
    for path in (saved, ordinary):
        path.chmod(0o640)
    writing.write_file(saved, "b", overwrite=True)
    assert saved.stat().st_mode == ordinary.stat().st_mode
