"""What a result says about itself: notes for people, of which warnings also have a code."""

from collections.abc import Iterable, Mapping
from typing import Any, Self


class WarningNote(str):
    """A note that the result may mislead, with a stable UPPER_SNAKE `code` for programs.

    It is text, so it travels with the other notes from the reader to the result.
    """

    code: str

    def __new__(cls, code: str, message: str) -> Self:
        note = super().__new__(cls, message)
        note.code = code
        return note

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.code, str(self))

    def document(self) -> dict[str, str]:
        return {"code": self.code, "message": str(self)}


def warnings_in(notes: Iterable[str]) -> list[dict[str, str]]:
    """The `code` and `message` of each warning."""
    return [note.document() for note in notes if isinstance(note, WarningNote)]


def list_warnings(attrs: dict[Any, Any]) -> None:
    """Give a table's `attrs` the list `warnings`, unless it came with one."""
    attrs.setdefault("warnings", warnings_in(attrs.get("notes", ())))


def notes_in(attrs: Mapping[Any, Any]) -> list[str]:
    """A warning among them is a `WarningNote`, even if it came over the wire as plain text."""
    codes = {warning["message"]: warning["code"] for warning in attrs.get("warnings", ())}
    notes = attrs.get("notes", ())
    return [WarningNote(codes[note], note) if note in codes else note for note in notes]


def note_about(subject: str, note: str) -> str:
    """The same note, saying which of several inputs it concerns."""
    text = f"{subject}: {note}"
    return WarningNote(note.code, text) if isinstance(note, WarningNote) else text
