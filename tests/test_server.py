import http.client
import json
import os
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from helpers import GARDEN, pack, run, write
from serving import served
from throwbook.base import limits
from throwbook.web.actions import ACTIONS
from throwbook.web.server import listen

SLOW = "procedure slow\n  let n = 0\n  repeat 1000000 times\n    set n = n + 1D\n  result n"


@pytest.fixture
def url():
    pack("garden", GARDEN + SLOW)
    Path("table").mkdir()
    with served("--rules", "garden", "--folder", "table") as address:
        yield address


def request(url, method, path, body=None, **headers):
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=60)
    connection.request(
        method,
        path,
        body,
        {"Content-Type": "application/json", **{key.replace("_", "-"): value for key, value in headers.items()}},
    )
    response = connection.getresponse()
    return response.status, response.read(), response.headers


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
    assert request(url, "POST", "/api/state", "{}", Origin=url.rstrip("/"))[0] == 200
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
    assert rolls > 3 and slow.result()["problems"][0]["code"] == "too-much-work"
