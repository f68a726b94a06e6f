"""Excerpts of real scores and performances."""

from typing import NamedTuple

import numpy as np

from ost_transcribe.music.pedal import Pedal
from training.chance import Chance
from training.material.scores import Track
from training.music.feel import Feel
from training.music.notes import PlayedNote


class Excerpt(NamedTuple):
    track: Track
    notes: list[PlayedNote]
    pedal: Pedal


def excerpts(
    score: list[Track], chance: Chance, duration_s: float, *, stretch: float, transpose: int
) -> list[Excerpt]:
    """Return the tracks of a random stretch, slowed by `stretch` and starting near zero."""
    onsets_s = np.concatenate([track.notes[:, 0] for track in score]) * stretch
    early_enough = onsets_s[onsets_s <= max(onsets_s.max() - duration_s, onsets_s.min())]
    start_s = chance.choice(early_enough) - chance.uniform(0.02, 0.6)
    parts = []
    for track in score:
        shift = (-start_s, -start_s, 0 if track.drums else transpose, 0)
        rows = track.notes * (stretch, stretch, 1, 1) + shift
        inside = rows[(rows[:, 0] >= 0) & (rows[:, 0] < duration_s)]
        pedal = (track.pedal * stretch - start_s).clip(0, duration_s).tolist()
        notes = [PlayedNote(*row) for row in inside.tolist()]
        parts.append(Excerpt(track, notes, [(down, up) for down, up in pedal if up > down]))
    return parts


def groove(grooves: list[list[Track]], feel: Feel, chance: Chance) -> list[PlayedNote]:
    """Return a real drummer's bars, moved to the song's beats. The song must be in 4/4."""
    beats_s = feel.step_times_s[:: feel.steps_per_beat]
    drawn = [chance.one_of(grooves)[0] for _ in range(12)]
    long = [t for t in drawn if t.notes[-1, 0] * t.bpm / 60 > len(beats_s) / 2] or drawn
    track = min(long[:4], key=lambda track: abs(np.log(track.bpm / feel.bpm)))
    beats = track.notes[:, 0] * track.bpm / 60
    beats -= 4 * chance.whole(0, max(int(beats[-1] - len(beats_s)) // 4, 0))
    inside = (beats > -0.1) & (beats < len(beats_s) - 1)
    onsets_s = np.interp(beats[inside], np.arange(len(beats_s)), beats_s).tolist()
    return [
        PlayedNote(onset_s, onset_s + 0.1, key, 25 + 0.8 * velocity)
        for onset_s, (key, velocity) in zip(onsets_s, track.notes[inside, 2:].tolist(), strict=True)
    ]
