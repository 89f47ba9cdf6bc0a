"""Which chapter of the book each definition belongs to."""

from collections.abc import Iterable, Iterator

from throwbook.base.problems import Report
from throwbook.base.words import capitalised, in_words, name_key
from throwbook.packs.gather import Pack
from throwbook.packs.names import NAMESPACES, Heading, Names, PackFacts


def _file_name(file: str) -> str:
    return file.replace("\\", "/").rpartition("/")[2].lower()


def _named(member: str, pack: str, names: Names) -> Iterator[Heading]:
    for space in dict.fromkeys(NAMESPACES.values()):
        yield from names.candidates(space, member, pack)


def check_chapters(packs: Iterable[Pack], names: Names, report: Report) -> None:
    for pack in packs:
        files = {_file_name(file) for file in pack.files.rules}
        for chapter in pack.manifest.chapters if pack.manifest else ():
            for member in chapter.members:
                if member.lower() not in files and not any(_named(member, pack.name, names)):
                    known = [*files, *(each.name for each in names.headings.values())]
                    report.unknown(
                        f"{member} is no file of this pack, and nothing is called so.", member, known, chapter.at
                    )


def subjects(names: Names) -> dict[str, list[Heading]]:
    """The chapters in order. A name counts for more than its file, and a later pack for more than an earlier one."""
    by_file: dict[str, dict[str, list[Heading]]] = {pack: {} for pack in names.packs}
    for each in names.headings.values():
        by_file[each.pack].setdefault(_file_name(each.at.file), []).append(each)
    places: dict[str, tuple[str, int]] = {}
    titles: dict[str, list[str]] = {}
    turn = 0
    for pack in names.packs.values():
        files = by_file[pack.name]
        listed = [(title, member.lower()) for title, members in pack.chapters for member in members]
        in_chapters = {member for _, member in listed}
        listed += [(_usual_title(pack, file, len(files)), file) for file in files if file not in in_chapters]
        titles[pack.name] = [*(title for title, _ in pack.chapters), *(title for title, _ in listed)]
        for index, (title, member) in sorted(enumerate(listed, turn), key=lambda each: each[1][1] not in files):
            for each in files.get(member) or _named(member, pack.name, names):
                places[each.id] = title, index
        turn += len(listed)
    gatherers_first = sorted(names.packs.values(), key=lambda pack: not pack.gathers)
    found: dict[str, list[Heading]] = {title: [] for pack in gatherers_first for title in titles[pack.name]}
    for each in sorted(names.headings.values(), key=lambda each: places[each.id][1]):
        found[places[each.id][0]] += [] if each.removed_by else [each]
    return found


def _usual_title(pack: PackFacts, file: str, files: int) -> str:
    if files == 1 and not pack.lone:
        return pack.title or capitalised(in_words(name_key(pack.name)))
    return capitalised(in_words(name_key(file.partition(".")[0])))
