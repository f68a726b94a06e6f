"""The notes played back by a small wavetable synthesiser."""

import io

import numpy as np
import soundfile

from ost_transcribe.arrays import Floats
from ost_transcribe.audio.spectrum import pitch_to_hz
from ost_transcribe.errors import InputError
from ost_transcribe.music.notes import Note
from ost_transcribe.music.piece import Piece

LONGEST_PLAYBACK_S = 6 * 3600
_RATE_HZ = 22_050
_TABLE_SIZE = 8192
_PARTIALS = np.arange(1, 9)
_ATTACK_S, _RELEASE_S = 0.004, 0.04
_DECAYING_PROGRAMS = {*range(16), *range(24, 40), 45, 46}
_PEAK = 0.9


def encode(piece: Piece) -> bytes:
    if piece.duration_s > LONGEST_PLAYBACK_S:
        raise InputError(f"playback is limited to {LONGEST_PLAYBACK_S // 3600} hours")
    end_s = max([piece.duration_s, *(note.offset_s + _RELEASE_S for note in piece.notes)])
    mix = np.zeros(round(end_s * _RATE_HZ) + 2, np.float32)
    tables = {pitch: _wavetable(pitch) for pitch in {note.pitch for note in piece.notes}}
    for note in piece.notes:
        sound = _play(note, tables[note.pitch], piece)
        mix[round(note.onset_s * _RATE_HZ) :][: len(sound)] += sound
    mix *= _PEAK / max(mix.max(), -mix.min(), 1e-9)
    file = io.BytesIO()
    soundfile.write(file, mix, _RATE_HZ, subtype="PCM_16", format="WAV")
    return file.getvalue()


def _wavetable(pitch: float) -> Floats:
    partials = _PARTIALS[_PARTIALS * pitch_to_hz(pitch) < 0.44 * _RATE_HZ]
    phases = 2 * np.pi * np.arange(_TABLE_SIZE) / _TABLE_SIZE
    return (np.sin(np.outer(phases, partials)) @ partials**-1.4).astype(np.float32)


def _play(note: Note, table: Floats, piece: Piece) -> Floats:
    steps = np.arange(round((note.duration_s + _RELEASE_S) * _RATE_HZ))
    times_s = steps.astype(np.float32) / _RATE_HZ
    if note.bends:
        bend_times_s, cents = np.array(note.bends).T
        pitches = note.pitch + np.interp(note.onset_s + times_s, bend_times_s, cents) / 100
        places = np.cumsum(pitch_to_hz(pitches)) * (_TABLE_SIZE / _RATE_HZ)
    else:
        places = steps * (pitch_to_hz(note.pitch, piece.tuning_hz) * _TABLE_SIZE / _RATE_HZ)
    envelope = np.minimum(np.minimum(times_s / _ATTACK_S, times_s[::-1] / _RELEASE_S), 1)
    sustain = 0.05 if piece.program in _DECAYING_PROGRAMS else 0.7
    envelope *= (note.velocity / 127) ** 2 * (sustain + (1 - sustain) / (1 + 3 * times_s))
    return table[places.astype(np.int64) & (_TABLE_SIZE - 1)] * envelope
