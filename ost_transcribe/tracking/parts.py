"""From all that was tracked to the parts that play. These decisions need the whole piece."""

from dataclasses import dataclass, field, replace

import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.audio.spectrum import HOP_S
from ost_transcribe.methods.activations import Thresholds
from ost_transcribe.music.instruments import (
    BASS,
    DRUMS,
    PIANO,
    PITCHED_INSTRUMENTS,
    VOICE,
    Instrument,
    instruments_named,
)
from ost_transcribe.music.pedal import Pedal
from ost_transcribe.settings import Settings
from ost_transcribe.tracking.assignment import assign
from ost_transcribe.tracking.curves import Curves, frame_at
from ost_transcribe.tracking.drums import track_drums
from ost_transcribe.tracking.intonation import singers_tuning
from ost_transcribe.tracking.lines import LINES, track_line
from ost_transcribe.tracking.pedal import release_keys, track_pedal
from ost_transcribe.tracking.tracker import TrackedNote
from ost_transcribe.tracking.velocity import even_out_keys

SPEECH = "what sounded like speech was left out; --instrument voice keeps it"
LITTLE_FOUND = "the recording is loud, but little was found in it; try a higher --sensitivity"

_CHOIR_VOICES = 1.9
_LONE_SINGERS_SHARE = 0.8
_LEAST_LINE_CHANCE, _LEAST_LINE_SHARE = 0.2, 0.35
_SPEECH_REACH_S = 3.0
_SURE_STRENGTH, _SURE_SALIENCE = 0.8, 0.6
_LOUD_DB, _LEAST_LOUD_S, _LEAST_COVERED_SHARE, _COVERED_PER_NOTE_S = -40.0, 5.0, 0.25, 0.5


@dataclass
class Ensemble:
    notes: dict[Instrument, list[TrackedNote]]
    pedal: Pedal = field(default_factory=list)
    own_tuning_semitones: float | None = None
    """A lone singer's."""
    warnings: list[str] = field(default_factory=list)


def find_ensemble(
    notes: list[TrackedNote],
    curves: Curves,
    thresholds: Thresholds,
    settings: Settings,
    sensitivity: float,
) -> Ensemble:
    given = instruments_named(settings.instrument)
    pitched = [instrument for instrument in given if instrument.pitched]
    sung = _surely_sung(curves, thresholds)
    shared = assign(notes, pitched, thresholds, sung=sung) if pitched or not given else {}
    ensemble = Ensemble({key: [replace(note) for note in part] for key, part in shared.items()})
    parts = ensemble.notes
    choir = _voices_at_once(parts.get(VOICE, [])) > _CHOIR_VOICES
    for instrument in parts.keys() & ({BASS} if choir else {BASS, VOICE}):
        line = track_line(curves, instrument, thresholds, sensitivity)
        parts[instrument] = _line_or_notes(instrument, line, parts[instrument])
    if VOICE in parts and not choir:
        if not given:
            _leave_out_speech(ensemble, curves, thresholds)
        if parts[VOICE] and settings.fixed_a4_hz is None:
            _follow_singer(ensemble, curves, thresholds)
    if PIANO in parts:
        ensemble.pedal = track_pedal(curves, thresholds)
        release_keys(parts[PIANO], ensemble.pedal, thresholds)
        even_out_keys(parts[PIANO], thresholds)
    if DRUMS in given or not given:
        hits = track_drums(curves, thresholds, sensitivity)
        if given or _drums_play(hits, notes, thresholds):
            parts[DRUMS] = hits
    if not ensemble.warnings and not given and _little_found(parts, curves):
        ensemble.warnings.append(LITTLE_FOUND)
    return ensemble


def _surely_sung(curves: Curves, thresholds: Thresholds) -> bool:
    """A slow tune has too few notes to weigh against a strummed guitar, so count its seconds."""
    line = LINES.index(VOICE)
    sure = curves["line_salience"][:, line, 0] * curves["line_frame"][:, line] > _SURE_SALIENCE
    minutes = len(sure) * HOP_S / 60
    return bool(HOP_S * sure.sum() > thresholds["least_sung_s"] * max(minutes, 0.2) ** 0.5)


def _line_or_notes(
    instrument: Instrument, line: list[TrackedNote], notes: list[TrackedNote]
) -> list[TrackedNote]:
    """Return the line, unless the sound is so unlike its instrument that most of it is lost."""
    likely_s = sum(n.duration_s for n in notes if _chance(n, instrument) > _LEAST_LINE_CHANCE)
    lost = sum(note.duration_s for note in line) < _LEAST_LINE_SHARE * likely_s
    return sorted(notes, key=lambda note: note.onset_s) if lost else line


def _chance(note: TrackedNote, instrument: Instrument) -> float:
    column = PITCHED_INSTRUMENTS.index(instrument)
    return 0.0 if note.instruments is None else float(note.instruments[column])


def _voices_at_once(notes: list[TrackedNote]) -> float:
    """Return how many surely sung notes sound, on average, in the middle of each."""
    notes = [note for note in notes if _chance(note, VOICE) > 0.5]
    onsets_s, offsets_s = np.reshape([(n.onset_s, n.offset_s) for n in notes], (-1, 2)).T
    middles_s = (onsets_s + offsets_s) / 2
    started, ended = (np.searchsorted(np.sort(ends), middles_s) for ends in (onsets_s, offsets_s))
    return float((started - ended).sum() / max(len(notes), 1))


def _leave_out_speech(ensemble: Ensemble, curves: Curves, thresholds: Thresholds) -> None:
    """One syllable says little, so each note is judged with those around it."""
    notes = ensemble.notes[VOICE]
    middles_s = np.array([note.onset_s + note.duration_s / 2 for note in notes])
    totals = np.append(0, np.cumsum(_at(curves["speech"], middles_s), dtype=float))
    first, last = np.searchsorted(
        middles_s, [middles_s - _SPEECH_REACH_S, middles_s + _SPEECH_REACH_S]
    )
    spoken = totals[last] - totals[first] > thresholds["speech"] * (last - first)
    ensemble.notes[VOICE] = [note for note, drop in zip(notes, spoken, strict=True) if not drop]
    if spoken.sum() > len(notes) / 5:
        ensemble.warnings.append(SPEECH)


def _follow_singer(ensemble: Ensemble, curves: Curves, thresholds: Thresholds) -> None:
    """Move the sung notes into the singer's own tuning, which for a lone singer is the piece's."""
    notes = ensemble.notes[VOICE]
    alone = len(notes) > _LONE_SINGERS_SHARE * sum(map(len, ensemble.notes.values()))
    onsets_s, durations_s, pitches = np.array([(n.onset_s, n.duration_s, n.pitch) for n in notes]).T
    if alone:
        pitches += _at(curves["tuning_semitones"], onsets_s)
    semitones = singers_tuning(onsets_s, durations_s, pitches, thresholds, alone=alone)
    for note, pitch in zip(notes, (pitches - semitones).tolist(), strict=True):
        note.pitch = pitch
    if alone:
        ensemble.own_tuning_semitones = float(np.median(semitones))


def _drums_play(hits: list[TrackedNote], notes: list[TrackedNote], thresholds: Thresholds) -> bool:
    """Consonants, knocks and picks make a few hits too, but seldom sure ones."""
    sure = sum(hit.strength > _SURE_STRENGTH for hit in hits)
    return sure > 1 + thresholds["least_drum_share"] * len(notes) ** 0.75


def _little_found(parts: dict[Instrument, list[TrackedNote]], curves: Curves) -> bool:
    loud_s = HOP_S * np.count_nonzero(curves["peak_db"] > _LOUD_DB)
    covered_s = sum(max(n.duration_s, _COVERED_PER_NOTE_S) for part in parts.values() for n in part)
    return bool(loud_s > _LEAST_LOUD_S and covered_s < _LEAST_COVERED_SHARE * loud_s)


def _at(curve: Floats, times_s: Floats) -> Floats:
    return curve[frame_at(times_s).clip(0, len(curve) - 1)]
