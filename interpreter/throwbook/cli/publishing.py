"""throwbook book and throwbook serve"""

from collections.abc import Sequence
from pathlib import Path

import click

from throwbook.base.problems import ThrowbookError
from throwbook.base.writing import reporting, write_file
from throwbook.cli import opening, options, output

_DEFAULT_PORT = 8266


@click.command()
@click.option(
    "--output",
    "-o",
    "file",
    required=True,
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="NAME.html or NAME.md.",
)
@click.option("--screen", is_flag=True, help="Just what is needed at the table, as a referee's screen.")
@click.option("--changes", is_flag=True, help="Just the house rules and what they do to the odds, for the players.")
@options.pack_options
def book(
    file: Path, screen: bool, changes: bool, rules: Sequence[str], overlays: Sequence[str], scene: str | None
) -> None:
    """Write the loaded packs as a rulebook."""
    from throwbook.api.loading import load
    from throwbook.present.book import printing

    if file.suffix.lower() not in (".html", ".htm", ".md"):
        raise click.UsageError("The file's name should end in .html or .md.")
    if screen and changes:
        raise click.UsageError("Ask for --screen or for --changes, one at a time.")
    ruleset = opening.ruleset_of(rules, overlays, scene)
    notices = ruleset.notices
    markdown = file.suffix.lower() == ".md"
    if changes:
        before = load(*(opening.open_scene(scene).saved_packs()[0] if scene and not rules else rules))
        if len(before.packs) == len(ruleset.packs):
            raise click.UsageError("No house rules are in use. Name them with --with, or give a scene that has some.")
        text = (printing.changes_as_markdown if markdown else printing.changes_as_html)(before, ruleset)
    else:
        text = (printing.as_markdown if markdown else printing.as_html)(ruleset, screen)
    with reporting(file):
        earlier_book = file.is_file() and printing.MARK.encode() in file.read_bytes()[:200]
    write_file(file, text, overwrite=earlier_book)
    output.answer({"file": str(file)}, [[f"Wrote {file}."]], notices)


@click.command()
@click.option(
    "--port", type=click.IntRange(0, 65535), default=_DEFAULT_PORT, show_default=True, help="0 picks a free one."
)
@click.option("--no-browser", is_flag=True, help="Do not open the page.")
@click.option(
    "--folder",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Where house rules are kept. By default beside the scene, or here.",
)
@options.pack_options
def serve(
    port: int, no_browser: bool, folder: Path | None, rules: Sequence[str], overlays: Sequence[str], scene: str | None
) -> None:
    """Open a page for play, variants and house rules, on this computer only."""
    from throwbook.web.desk import Desk
    from throwbook.web.remembered import lasting_secret, new_secret
    from throwbook.web.server import address, listen, run

    desk = Desk(folder or (Path(scene).parent if scene else Path()), scene, rules, overlays)
    listener = listen(port)
    notices = [*desk.ruleset().notices, *(f"Left out until it is mended: {found}" for found in desk.problems[:1])]
    try:
        secret = lasting_secret()
    except ThrowbookError as error:
        secret = new_secret()
        notices.append(f"{error} So this address lasts only until the server stops.")
    url = address(listener, secret)
    output.answer({"url": url}, [[f"Throwbook is at {url}  Ctrl+C stops it."]], notices)
    run(desk, listener, secret, open_browser=not no_browser)
