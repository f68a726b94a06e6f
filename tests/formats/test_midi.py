import mido
import numpy as np
import pretty_midi
import pytest

from ost_transcribe import Note, Transcription
from ost_transcribe.formats.suffixes import read_notes


def write(path, tracks, ticks_per_beat=500):
    """Write tracks of (tick, message). At the default tempo a tick is a millisecond."""
    midi = mido.MidiFile(ticks_per_beat=ticks_per_beat)
    for events in tracks:
        events = sorted(events, key=lambda event: event[0])
        deltas = np.diff([0, *(tick for tick, _ in events)]).tolist()
        midi.add_track().extend(m.copy(time=d) for (_, m), d in zip(events, deltas, strict=True))
    midi.save(path)
    return path


def key(pitch, on, off, channel=0):
    message = mido.Message("note_on", note=pitch, channel=channel)
    return [(on, message), (off, message.copy(velocity=0))]


def pedal(down, up):
    return [
        (t, mido.Message("control_change", control=64, value=v)) for t, v in ((down, 127), (up, 0))
    ]


def spans(path, pedal=True):
    return [
        (round(n.onset_s, 4), round(n.offset_s if pedal else n.key_up_s, 4), n.pitch)
        for n in read_notes(path)
    ]


def test_the_pedal_holds_notes_until_it_lifts_or_the_key_is_struck_again(tmp_path):
    right = [*key(60, 0, 200), *key(60, 500, 600), *key(36, 0, 100, channel=9), *pedal(100, 1000)]
    path = write(tmp_path / "a.mid", [right, [*key(48, 300, 400), *key(50, 900, 1200)]])
    assert spans(path) == [(0, 0.5, 60), (0.3, 1, 48), (0.5, 1, 60), (0.9, 1.2, 50)]
    assert spans(path, pedal=False) == [
        (0, 0.2, 60),
        (0.3, 0.4, 48),
        (0.5, 0.6, 60),
        (0.9, 1.2, 50),
    ]


def test_tempo_changes_count_in_any_track_and_at_any_resolution(tmp_path):
    beat = 32_767
    slower = [(1000 * beat, mido.MetaMessage("set_tempo", tempo=1_000_000))]
    path = write(
        tmp_path / "a.mid", [key(60, 999 * beat, 1002 * beat), slower], ticks_per_beat=beat
    )
    assert spans(path) == [(499.5, 502, 60)]


def test_smpte_time_is_read(tmp_path):
    assert spans(write(tmp_path / "a.mid", [key(60, 500, 2000)], -25 * 256 + 40)) == [(0.5, 2, 60)]


def test_hours_of_notes_keep_their_times_in_pretty_midi(tmp_path):
    notes = [Note(0.1, 0.1001, 60), Note(1, 2, 61), Note(2, 3, 61), Note(10_799.123, 10_799.9, 62)]
    Transcription.of_notes(notes, duration_s=10_800).save(tmp_path / "a.mid")
    (track,) = pretty_midi.PrettyMIDI(str(tmp_path / "a.mid")).instruments
    wanted = [(note.onset_s, note.offset_s, note.pitch) for note in notes]
    np.testing.assert_allclose([(n.start, n.end, n.pitch) for n in track.notes], wanted, atol=0.002)


def test_overlapping_notes_never_share_a_bend_and_bends_return_to_centre():
    notes = [
        Note(0.01 * i, 1 + 0.01 * i, 50 + i, 80, ((0.01 * i, 5.0 * i + 5),)) for i in range(20)
    ]
    tracks = (
        Transcription.of_notes([*notes, Note(0.5, 0.7, 90)], duration_s=2)
        .to_pretty_midi()
        .instruments
    )
    bent = [track for track in tracks if track.pitch_bends]
    assert (sum(len(track.notes) for track in tracks), len(bent)) == (21, 14)
    assert not any(track.is_drum for track in tracks)
    for track in bent:
        (note,) = track.notes
        assert [bend.pitch / 40.96 for bend in track.pitch_bends] == pytest.approx(
            [5 * (note.pitch - 49), 0], abs=0.1
        )
