"""Checking the notes that a Python caller made or changed, which no reader has seen."""

from collections.abc import Iterable

from ost_transcribe.errors import InputError
from ost_transcribe.music.notes import LONGEST_RECORDING_S, Note, checked_note


def check_notes(notes: Iterable[Note]) -> None:
    for number, note in enumerate(notes, 1):
        try:
            if not _is_ordinary(note):
                checked_note(note.onset_s, note.offset_s, note.pitch, note.velocity)
        except (AttributeError, TypeError):
            raise InputError("notes in memory must be a transcription or a list of Note") from None
        except InputError as error:
            raise InputError(f"note {number}: {error}") from None


def _is_ordinary(note: Note) -> bool:
    """Every saved note comes this way, and this is quicker than the full check."""
    is_timely = 0 <= note.onset_s <= note.offset_s <= LONGEST_RECORDING_S
    return is_timely and 0 <= note.pitch <= 127 and 0 <= note.velocity <= 127
