"""The any-instrument tracker, on activations drawn by hand."""

import numpy as np
import pytest

from ost_transcribe.tracking.tracker import NoteTracker

THRESHOLDS = {"onset": 0.42, "frame": 0.45, "offset": 0.25, "key": 0.5}
FRAMES, C4 = 100, 39


def blank(*more):
    names = ("onset", "frame", "offset", "loudness_db", *more)
    return {name: np.zeros((FRAMES, 88), np.float32) for name in names}


def peak(roll, row, frame, height=1.0):
    triangle = height * np.maximum(1 - np.abs(np.arange(FRAMES) - frame) / 2, 0)
    roll[:, row] = np.maximum(roll[:, row], triangle)


def track(activations, *, block=FRAMES, sensitivity=0.5):
    tracker = NoteTracker(THRESHOLDS, sensitivity=sensitivity, first_frame=0, lookahead_frames=4)
    notes = []
    for start in range(0, FRAMES, block):
        notes += tracker.push({k: v[start : start + block] for k, v in activations.items()})[0]
    tracker.finish()
    return sorted(notes, key=lambda note: note.onset_s)


@pytest.mark.parametrize("block", [1, 7, FRAMES])
def test_a_note_is_timed_between_frames_whatever_the_blocks(block):
    heard = blank("key")
    peak(heard["onset"], C4, 10.4)
    peak(heard["offset"], C4, 50)
    heard["frame"][10:50, C4] = heard["key"][10:30, C4] = 1
    (note,) = track(heard, block=block)
    assert note.pitch == 60
    assert (note.onset_s, note.offset_s) == pytest.approx((0.208, 1.0), abs=0.003)
    assert note.release_s == pytest.approx(0.59)


def test_an_onset_split_between_semitones_goes_to_the_one_that_sounds():
    heard = blank()
    peak(heard["onset"], C4, 10, 0.33)
    peak(heard["onset"], C4 + 1, 10, 0.28)
    heard["frame"][10:40, C4 + 1] = 0.9
    assert [note.pitch for note in track(heard)] == [61]


def test_two_sure_onsets_a_semitone_apart_are_two_notes():
    heard = blank()
    for row in (C4, C4 + 1):
        peak(heard["onset"], row, 10, 0.9)
        heard["frame"][10:40, row] = 0.9
    assert [note.pitch for note in track(heard)] == [60, 61]


@pytest.mark.parametrize(("height", "sounding", "notes"), [(0.46, 0, 2), (0.46, 1, 1), (0.6, 1, 2)])
def test_striking_a_note_that_sounds_takes_more_evidence(height, sounding, notes):
    heard = blank()
    peak(heard["onset"], C4, 10)
    peak(heard["onset"], C4, 50, height)
    heard["frame"][10:80, C4] = 1
    heard["frame"][30:50, C4] = sounding
    assert len(track(heard)) == notes


def test_a_slide_starts_a_note_on_the_next_semitone():
    heard = blank()
    peak(heard["onset"], C4, 10)
    heard["frame"][10:40, C4] = heard["frame"][40:70, C4 + 1] = 1
    assert [(n.pitch, round(n.onset_s, 2)) for n in track(heard)] == [(60, 0.2), (61, 0.8)]


def test_sensitivity_moves_the_threshold():
    heard = blank()
    peak(heard["onset"], C4, 10, 0.3)
    heard["frame"][10:40, C4] = 1
    assert [len(track(heard, sensitivity=value)) for value in (0.5, 0.8)] == [0, 1]
