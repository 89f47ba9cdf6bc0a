import re
from pathlib import Path

import pytest

from helpers import GARDEN, pack, run, write


def book(file, options=""):
    run(f"book -o {file} {options}")
    return Path(file).read_text("utf-8")


@pytest.mark.parametrize("file", ["book.html", "book.md"])
def test_a_book_has_contents_chances_sources_rulings_and_marked_changes(file):
    text = book(file, "--with stacking-speed-dms")
    for part in (
        "Contents",
        "27.78%",
        "Hitting Vehicles",
        "A gun can be lost only once.",
        "changed by stacking-speed-dms",
    ):
        assert part in text
    links = set(re.findall(r'(?:href="|\]\()#([\w-]+)', text))
    assert len(links) > 60 and links <= set(re.findall(r' id="([\w-]+)"', text))


def test_the_html_needs_no_other_file():
    assert not re.search(r'src=|url\(|@import|<link|href="[^#]', book("book.html"))


def test_tables_are_laid_out_as_tables_for_any_pack():
    text = book("book.md", f"--rules {pack('garden', GARDEN)}")
    assert "| 3-5 | Rain (Mark watered.) | 50.00% |" in text
    assert "| rotten | -1 |" in text


def test_the_screen_has_only_tables_and_throws():
    text = book("screen.md", f"--screen --rules {pack('garden', GARDEN)}")
    assert re.findall("### (.*)", text) == ["Tend a plant", "Weather", "Yield of", "Values"]
    assert "Throw 2D for 8+" in text and "Contents" not in text


@pytest.mark.parametrize("file", ["book.html", "book.md"])
def test_a_packs_text_stays_text(file):
    nasty = "<script>x</script> [a](javascript:x) | \\{\\{ 7*7 \\}\\} ![i](y)"
    pack("a", f'table t "{nasty}"\n  note "{nasty}"\n  roll 1D\n  1-6 a "{nasty}"\n    say "{nasty}"')
    write("a/pack.yaml", "name: a\ntitle: <script>\ndescription: <script>\nsource: <script>")
    text = book(file, "--rules a")
    assert not re.search(r"(?<!\\)<script", text) and "49" not in text
    assert file.endswith("html") or not re.search(r"(?<!\\)\]\((?!#)", text)


def test_only_an_earlier_book_is_replaced():
    book("book.md", "--screen")
    assert "Contents" in book("book.md")
    assert "already exists" in run(f"book -o {write('notes.md', 'mine')}", 1)
