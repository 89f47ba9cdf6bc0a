import base64
import http.client
import json
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from helpers import GARDEN, PROGRAM, pack, run, write
from serving import served
from throwbook.base import limits
from throwbook.web.desk import Desk
from throwbook.web.requests import Asked
from throwbook.web.server import ACTIONS, listen

SLOW = "procedure slow\n  let n = 0\n  repeat 1000000 times\n    set n = n + 1D\n  result n"


@pytest.fixture
def url():
    pack("garden", GARDEN + SLOW)
    Path("table").mkdir()
    with served("--rules", "garden", "--folder", "table") as address:
        yield address


def request(url, method, path, body=None, **headers):
    """`path` is under that of `url`."""
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=60)
    connection.request(
        method,
        urlsplit(url).path.rstrip("/") + path,
        body,
        {"Content-Type": "application/json", **{key.replace("_", "-"): value for key, value in headers.items()}},
    )
    response = connection.getresponse()
    return response.status, response.read(), response.headers


def origin(url):
    return f"http://{urlsplit(url).netloc}"


def ask(url, action, **fields):
    status, body, _ = request(url, "POST", f"/api/{action}", json.dumps(fields))
    assert status == 200
    return json.loads(body)


def test_it_listens_on_loopback_only():
    with listen(0) as listener:
        assert listener.getsockname()[0] == "127.0.0.1"


def test_a_port_in_use_gets_a_clear_message():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "is in use" in run(f"serve --no-browser --port {taken.getsockname()[1]}", 1)


def test_only_its_own_page_may_ask(url):
    status, _, headers = request(url, "GET", "/")
    assert status == 200 and "default-src 'none'" in headers["Content-Security-Policy"]
    assert request(url, "POST", "/api/state", "{}", Origin=origin(url))[0] == 200
    for foreign in (
        {"Host": "elsewhere.example"},
        {"Origin": "http://elsewhere.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec_Fetch_Site": "cross-site"},
    ):
        assert [request(url, *each, **foreign)[0] for each in (("GET", "/main.js"), ("POST", "/api/state", "{}"))] == [
            403,
            403,
        ]
    assert request(url, "POST", "/api/state", "{}", Content_Type="text/plain")[0] == 400
    assert request(url, "GET", "/../server.py")[0] == 404
    assert request(url, "POST", "/api/state", " " * (limits.REQUEST_BYTES + 1))[0] == 413


def test_nothing_is_served_without_the_secret(url):
    for start in (origin(url), url[:-2], url[:-1] + "0", f"{origin(url)}/%C3%A9"):
        for each in (("GET", "/"), ("GET", "/main.js"), ("POST", "/api/start_scene", "{}"), ("PUT", "/api/state")):
            status, body, _ = request(start, *each)
            assert status == 403 and b"`throwbook serve` printed" in body
    assert list(Path("table").iterdir()) == []
    assert request(url, "GET", "")[2]["Location"] == urlsplit(url).path


def test_the_secret_lasts_while_it_is_private(monkeypatch):
    def secret():
        with served("--rules", pack("garden", GARDEN)) as address:
            return urlsplit(address).path

    monkeypatch.setenv("THROWBOOK_CACHE", "own")
    first = secret()
    assert secret() == first and Path("own/page.secret").stat().st_mode & 0o777 == 0o600
    Path("own/page.secret").chmod(0o644)
    assert secret() != first and Path("own/page.secret").stat().st_mode & 0o777 == 0o600


def test_the_browser_is_started_with_an_address_that_works_once(monkeypatch):
    Path(write("browser", f"#!{sys.executable}\nimport sys; print(sys.argv[1])")).chmod(0o700)
    monkeypatch.setenv("BROWSER", str(Path("browser").resolve()))
    command = [*PROGRAM, "serve", "--port", "0", "--json", "--rules", pack("garden", GARDEN)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            printed, opened = json.loads(process.stdout.readline())["url"], process.stdout.readline().strip()
            assert request(opened, "GET", "/")[2]["Location"] == urlsplit(printed).path
            assert request(opened, "GET", "/")[0] == 403
        finally:
            process.kill()


def ticked(url):
    return [each["label"] for each in ask(url, "state")["variants"] if each["on"]]


def test_the_scene_and_the_packs_come_back_after_a_restart():
    options = "--rules", pack("garden", GARDEN)
    write("a.rules", "replace value tall = 1")
    write("b.rules", "value short = 1")
    with served(*options) as url:
        ask(url, "tick", label="a.rules", on=True)
    with served(*options) as url:
        assert ticked(url) == ["a.rules"]
        ask(url, "start_scene")
        ask(url, "tick", label="b.rules", on=True)
        assert "./b.rules" in Path("scene.yaml").read_text()
    with served() as url:
        assert ticked(url) == ["a.rules", "b.rules"] and ask(url, "state")["scene"]["file"] == "scene.yaml"
    with served("--rules", "low-tide") as url:
        assert ask(url, "state")["scene"] is None


def test_a_broken_house_rule_in_the_scene_does_not_stop_the_server():
    write("a.rules", "replace value tall = 1")
    write("b.rules", "procedure extra\n  result 1D")
    run(f"scene new s.yaml --rules {pack('garden', GARDEN)} --with a.rules --with b.rules")
    write("a.rules", "replace value tal = 1")
    with served("--scene", "s.yaml") as url:
        assert ask(url, "state")["broken"][0]["file"] == "a.rules"
        assert ask(url, "state")["left_out"] == ["a.rules"]
        assert "headline" in ask(url, "roll", rule="extra")
        write("a.rules", "replace value tall = 2")
        assert ask(url, "state")["broken"] == [] and ticked(url) == ["a.rules", "b.rules"]
    Path("a.rules").unlink()
    with served("--scene", "s.yaml") as url:
        assert "a.rules is not there" in ask(url, "state")["broken"][0]["message"]
        assert "problems" in ask(url, "roll", rule="2d6")
        write("a.rules", "replace value tall = 2")
        assert "headline" in ask(url, "roll", rule="extra")


def encoded(files):
    return {path: base64.b64encode(text.encode()).decode() for path, text in files.items()}


def test_dropped_files_stay_in_the_folder_and_overwrite_nothing(url):
    for path in ("../a.rules", "/a.rules", "p/../../a.rules", "p\\a.rules", "C:a.rules", ".hidden.rules"):
        assert (
            ask(url, "add_packs", files=encoded({"p/pack.yaml": "", path: ""}))["problems"][0]["code"] == "unsafe-path"
        )
    assert "problems" in ask(url, "import_tables", name="../out", files=encoded({"t.csv": "d2,x\n1,a\n2,b"}))
    assert "problems" in ask(url, "add_packs", files={"a.rules": "\u00e9"})
    assert list(Path("table").iterdir()) == []

    write("table/a.rules", "# mine")
    theirs = encoded({"a.rules": "# theirs", "a.examples.yaml": "[]", "run.sh": ""})
    assert ask(url, "add_packs", files=theirs)["told"] == [
        "Added a.rules as a-2.rules, since its name was taken.",
        "Left out, as neither a zip nor a rules file: run.sh.",
    ]
    assert ask(url, "add_packs", files=theirs)["told"][0] == "a-2.rules is here already."
    ask(url, "add_packs", files=encoded({"all/p/pack.yaml": "name: p", "all/p/x/b.rules": "# b", "all/p/run.py": ""}))
    assert {path.as_posix(): path.read_text() for path in Path("table").rglob("*") if path.is_file()} == {
        "table/a.rules": "# mine",
        "table/a-2.rules": "# theirs",
        "table/a-2.examples.yaml": "[]",
        "table/p/pack.yaml": "name: p",
        "table/p/x/b.rules": "# b",
    }
    again = ask(url, "import_tables", name="p", files=encoded({"t.csv": "d2,x\n1,a\n2,b"}))
    assert again["problems"][0]["code"] == "would-overwrite"


def test_a_dropped_pack_never_stands_in_for_a_bundled_one():
    run("scene new scene.yaml")
    with served() as url:
        ask(url, "add_packs", files=encoded({"classic-traveller/pack.yaml": "name: classic-traveller"}))
        assert Path("classic-traveller-2/pack.yaml").exists() and "attack" in run("list --scene scene.yaml")
        ask(url, "tick", label="called-shots", on=True)
        ask(url, "undo")
        assert ticked(url) == []


def test_an_edition_never_changes_unasked():
    with served() as url:
        ask(url, "tick", label="ammunition", on=True)
        assert (
            "needed by Ammunition"
            in ask(url, "choose_edition", label="military-skills-original")["problems"][0]["message"]
        )
        ask(url, "tick", label="ammunition", on=False)
        ask(url, "choose_edition", label="military-skills-original")
        assert "Choose that first" in ask(url, "tick", label="ammunition", on=True)["problems"][0]["message"]
        ask(url, "choose_edition", label="vehicle-combat-original")
        in_force = {each["label"] for family in ask(url, "offers")["editions"] for each in family if each["in_force"]}
        assert in_force == {"military-skills-original", "vehicle-combat-original"}
        ask(url, "choose_edition", label="military-skills")
        ask(url, "choose_edition", label="vehicle-combat")
        assert ask(url, "state")["title"] == "Classic Traveller"


def test_it_writes_only_house_rules_in_its_folder(url):
    write("secret.rules", "# secret")
    os.symlink("../secret.rules", "table/link.rules")
    for name in (
        "../evil.rules",
        str(Path("evil.rules").resolve()),
        "evil.py",
        ".rules",
        "a/b.rules",
        "link.rules",
        "a.rules\n",
    ):
        assert "problems" in ask(url, "save_file", name=name, text="# x", version="")
        assert "problems" in ask(url, "open_file", name=name)
    assert "problems" in ask(url, "tick", label="secret.rules", on=True)
    assert ([file.name for file in Path("table").iterdir()], Path("secret.rules").read_text()) == (
        ["link.rules"],
        "# secret",
    )


def test_a_saved_house_rule_keeps_its_line_endings_and_mark(url):
    write("table/a.rules", b"\xef\xbb\xbf# one\r\n")
    version = ask(url, "open_file", name="a.rules")["version"]
    assert ask(url, "save_file", name="a.rules", text="# one\n# two\n", version=version)["text"] == "# one\n# two\n"
    assert Path("table/a.rules").read_bytes() == b"\xef\xbb\xbf# one\r\n# two\r\n"


def test_a_house_rule_that_vanishes_is_not_dropped_unseen(url):
    write("table/a.rules", "replace value tall = 1")
    ask(url, "tick", label="table/a.rules", on=True)
    assert ask(url, "state")["broken"] == []
    Path("table/a.rules").unlink()
    assert "no longer there" in ask(url, "state")["broken"][0]["message"]


def test_malformed_requests_get_an_answer(url):
    ask(url, "start_scene")
    for action in ACTIONS:
        for fields in (
            {},
            dict.fromkeys(("rule", "name", "inputs", "dice", "dm", "text"), 5),
            {"rule": "tend", "inputs": {"skill": []}, "dice": [{}]},
        ):
            assert isinstance(ask(url, action, **fields), dict)
    assert request(url, "POST", "/api/roll", "[" * 5000)[0] == 400


def test_a_roll_does_not_wait_for_a_slow_question(url):
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(ask, url, "odds", rule="slow")
        rolls = 0
        while not slow.done():
            rolls += "headline" in ask(url, "roll", rule="weather")
    # The exact odds give up, and then so does the estimate, as any roll of it would.
    assert rolls > 3 and slow.result()["problems"][0]["code"] == "limit"


def test_no_file_takes_a_name_that_windows_keeps(url):
    write("table/house.rules", "# mine")
    for answer in (
        ask(url, "rename_file", name="house.rules", to="con.rules"),
        ask(url, "add_packs", files=encoded({"nul.rules": "# theirs"})),
        ask(url, "add_packs", files=encoded({"p/pack.yaml": "name: p", "p/aux/a.rules": ""})),
    ):
        assert "Windows allows no file" in answer["problems"][0]["message"]
    assert [path.name for path in Path("table").iterdir()] == ["house.rules"]


def test_a_file_in_use_is_renamed_and_then_deleted_at_once():
    write("house.rules", "amend attack\n  add DM mood: 1\n")
    desk = Desk(Path(), None, [], [])
    desk.start_scene()
    version = ACTIONS["use_file"](desk, Asked({"name": "house.rules"}))["version"]
    ACTIONS["rename_file"](desk, Asked({"name": "house.rules", "to": "ours.rules"}))
    ACTIONS["delete_file"](desk, Asked({"name": "ours.rules", "version": version}))
    assert ".rules" not in Path("scene.yaml").read_text("utf-8")
    assert not desk.problems
