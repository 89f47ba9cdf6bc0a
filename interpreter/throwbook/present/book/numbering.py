"""The section numbers and footnotes of a book."""

from typing import NamedTuple

from throwbook.present.book.model import Book, Item, Section
from throwbook.syntax.tree import Note

_FOOTNOTES = ("ruling", "note", "source")


class Footnote(NamedTuple):
    number: int
    sort: str
    text: str


class Numbering:
    def __init__(self, book: Book) -> None:
        self.sections: dict[Section, str] = {}
        self.links: dict[str, str] = {}
        """The section that each definition is in."""
        self.footnotes: list[list[Footnote]] = []
        """For each chapter. What is said twice in one has one footnote."""
        self.marks: dict[Section | Item, list[int]] = {}
        count = 0
        for chapter_number, chapter in enumerate(book.chapters, 1):
            numbers: dict[tuple[str, str], int] = {}
            for section_number, section in enumerate(chapter.sections, 1):
                self.sections[section] = number = f"{chapter_number}.{section_number}"
                self.links |= dict.fromkeys(section.ids if book.sort != "changes" else (), number)
                holders: list[Section | Item] = [section, *section.items()] if book.sort == "book" else []
                for holder in (each for each in holders if each.notes):
                    notes = [note for note in holder.notes if note.sort in _FOOTNOTES and not _is_lead(note, holder)]
                    marks = {numbers.setdefault((note.sort, note.text), count + len(numbers) + 1) for note in notes}
                    self.marks[holder] = sorted(marks)
            self.footnotes.append([Footnote(number, *key) for key, number in numbers.items()])
            count += len(numbers)


def _is_lead(note: Note, holder: Section | Item) -> bool:
    return isinstance(holder, Section) and note.sort == "note"


def leads(section: Section) -> list[str]:
    """A definition's own notes, which stand under its heading."""
    return [note.text for note in section.notes if _is_lead(note, section)]
