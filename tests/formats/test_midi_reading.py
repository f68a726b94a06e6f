import struct

import mido
import numpy as np
import pytest

from ost_transcribe import InputError
from ost_transcribe.formats.suffixes import read_notes, read_piece


def write(path, tracks, ticks_per_beat=500, kind=1):
    """Write tracks of (tick, message). At the default tempo a tick is a millisecond."""
    midi = mido.MidiFile(type=kind, ticks_per_beat=ticks_per_beat)
    for events in tracks:
        events = sorted(events, key=lambda event: event[0])
        deltas = np.diff([0, *(tick for tick, _ in events)]).tolist()
        midi.add_track().extend(m.copy(time=d) for (_, m), d in zip(events, deltas, strict=True))
    midi.save(path)
    return path


def key(pitch, on, off, channel=0):
    message = mido.Message("note_on", note=pitch, channel=channel)
    return [(on, message), (off, message.copy(velocity=0))]


def control(tick, number, value=0, channel=0):
    return [(tick, mido.Message("control_change", control=number, value=value, channel=channel))]


def pedal(down, up):
    return control(down, 64, 127) + control(up, 64)


def meta(tick, kind, **fields):
    return [(tick, mido.MetaMessage(kind, **fields))]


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


@pytest.mark.parametrize(
    ("tracks", "wanted"),
    [
        ([[key(60, 0, 9)[0], *control(500, 123), *key(62, 700, 900)]], [0.5, 0.9]),
        ([[key(60, 0, 9)[0], *control(500, 126), *key(62, 700, 900)]], [0.5, 0.9]),
        ([[key(60, 0, 9)[0], *key(62, 700, 900)], control(500, 120)], [0.5, 0.9]),
        ([[*key(60, 0, 200), *pedal(100, 800), *control(500, 123)]], [0.8]),
        ([[*key(60, 0, 200), *pedal(100, 800), *control(500, 120)]], [0.5]),
        ([[*key(60, 0, 200), *pedal(100, 800), *control(500, 121)]], [0.5]),
        ([[*key(60, 0, 800), *control(500, 123, channel=1)]], [0.8]),
        ([[*control(0, 64), *key(60, 0, 200)], pedal(100, 800)], [0.8]),
        ([pedal(0, 800), [*control(0, 64), *control(0, 121), *key(60, 0, 200)]], [0.8]),
        ([key(60, 0, 800), control(0, 123)], [0.8]),
        ([[*key(60, 0, 200), *control(100, 64, 127)], control(600, 64)], [0.6]),
        ([[*key(60, 0, 200)], [*meta(0, "midi_port", port=1), *pedal(100, 800)]], [0.2]),
    ],
)
def test_controllers_act_on_their_whole_channel(tracks, wanted, tmp_path):
    assert [offset for _, offset, _ in spans(write(tmp_path / "a.mid", tracks))] == wanted


def test_sequences_of_type_2_follow_each_other_at_their_own_tempos(tmp_path):
    slow = [*meta(0, "set_tempo", tempo=1_000_000), *key(60, 0, 500), *control(9, 64, 127)]
    path = write(tmp_path / "a.mid", [slow, key(62, 500, 1000)], kind=2)
    assert spans(path) == [(0, 1, 60), (1.5, 2, 62)]


def chunk(name, body, size=None):
    return name + struct.pack(">I", len(body) if size is None else size) + body


def header(division=100, tracks=1):
    return chunk(b"MThd", struct.pack(">HHH", 1, tracks, division))


FIRST, SECOND, END = b"\0\x90<P\x64\x80<\0", b"\x64\x90>P\x64>\0", b"\0\xff\x2f\0"
TRACK = chunk(b"MTrk", FIRST + SECOND + END)
PLAYABLE = {
    "an unknown meta event": header()
    + chunk(b"MTrk", FIRST + b"\x60\xff\x08\1x\4" + SECOND[1:] + END),
    "a system message": header()
    + chunk(b"MTrk", FIRST + b"\x60\xf0\2\x90\xf7\4" + SECOND[1:] + END),
    "a key of ten sharps": header() + chunk(b"MTrk", b"\0\xff\x59\2\x0a\0" + FIRST + SECOND + END),
    "a metre of 0/2^99": header() + chunk(b"MTrk", b"\0\xff\x58\2\0\x63" + FIRST + SECOND + END),
    "running status past a meta event": header()
    + chunk(b"MTrk", FIRST + b"\x64\x90>P\0\xff\1\0\x64>\0" + END),
    "an unknown chunk": header() + chunk(b"XFIH", b"MTrk" * 3) + TRACK + chunk(b"XFKM", b"\x90"),
    "RIFF": b"RIFF\0\0\0\0RMIDdata\0\0\0\0" + header() + TRACK + b"\0LIST\4\0\0\0INFO",
    "a lost last byte": header() + TRACK[:-1],
    "a lost end": header() + TRACK[:-4],
    "no end": header() + chunk(b"MTrk", FIRST + SECOND) + b"\x1a" * 9,
    "too short a length": header() + chunk(b"MTrk", FIRST + SECOND + END, size=len(FIRST)),
    "too long a length": header(tracks=2) + chunk(b"MTrk", END, size=999) + TRACK,
    "too few tracks stated": header() + chunk(b"MTrk", END) + TRACK,
    "55,440 ticks": header(55_440)
    + chunk(b"MTrk", (FIRST + SECOND).replace(b"\x64", b"\x83\xb1\x10") + END),
}


@pytest.mark.parametrize("name", PLAYABLE)
def test_what_players_play_is_read(name, tmp_path):
    (tmp_path / "a.mid").write_bytes(PLAYABLE[name])
    assert spans(tmp_path / "a.mid") == [(0, 0.5, 60), (1, 1.5, 62)]


def test_lost_notes_are_never_passed_over_in_silence(tmp_path):
    path = tmp_path / "a.mid"
    path.write_bytes(header() + TRACK[:-8])
    with pytest.raises(InputError, match="truncated"):
        read_piece(path)
    path.write_bytes(header(tracks=3) + TRACK)
    assert read_piece(path).warnings == ("only 1 of the 3 MIDI tracks are in the file",)


def test_programs_and_the_drum_channel_make_parts(tmp_path):
    def program(tick, number, channel):
        return [(tick, mido.Message("program_change", program=number, channel=channel))]

    setup = program(0, 34, 1) + program(0, 40, 2) + program(500, 73, 2)
    notes = key(40, 0, 400, 1) + key(70, 0, 400, 2) + key(80, 600, 900, 2) + key(36, 0, 0, 9)
    parts = read_piece(write(tmp_path / "a.mid", [setup, notes])).parts
    assert {part.name: (part.program, [note.pitch for note in part.notes]) for part in parts} == {
        "bass": (34, [40]),
        "strings": (40, [70]),
        "winds": (73, [80]),
        "drums": (0, [36]),
    }


def played(onsets, pitches=(60,)):
    return [e for i, t in enumerate(onsets) for e in key(pitches[i % len(pitches)], t, t + 90)]


@pytest.mark.parametrize(
    ("onsets", "has_bars"),
    [
        (np.arange(64) * 250, True),
        (np.arange(1, 65) * 250 + np.random.default_rng(0).normal(0, 20, 64), True),
        (np.cumsum(np.random.default_rng(0).uniform(100, 500, 64)), False),
        (np.arange(64) * 750, False),
        (np.arange(64) * 1000 / 3 * 2 + 1000 / 3, False),
        (np.arange(64) * 600, False),
    ],
)
def test_the_default_tempo_gives_bars_only_where_the_notes_sit_on_them(onsets, has_bars, tmp_path):
    path = write(tmp_path / "a.mid", [played(onsets.round().astype(int).tolist())])
    assert (read_piece(path).grid is not None) == has_bars


def test_a_pickup_and_changes_of_metre_and_tempo_are_bars(tmp_path):
    conductor = [
        *meta(0, "time_signature", numerator=3, denominator=8),
        *meta(750, "time_signature", numerator=6, denominator=8),
        *meta(3750, "time_signature", numerator=9, denominator=8),
        *meta(3750, "set_tempo", tempo=1_000_000),
    ]
    grid = read_piece(write(tmp_path / "a.mid", [conductor, played(range(0, 5000, 250))])).grid
    assert (str(grid.metre), grid.bpm, grid.downbeats) == ("6/8", 80, (0, 1, 3, 5, 8))
    assert grid.beats_s == pytest.approx([0, 0.75, 1.5, 2.25, 3, 3.75, 5.25, 6.75, 8.25])


@pytest.mark.parametrize(("stated", "kept"), [("E", ["E major"]), ("C#m", ["C# minor"]), ("C", [])])
def test_a_key_is_kept_unless_the_notes_contradict_it(stated, kept, tmp_path):
    scale = played(range(0, 7000, 500), (64, 66, 68, 69, 71, 73, 75))
    piece = read_piece(write(tmp_path / "a.mid", [meta(0, "key_signature", key=stated), scale]))
    assert [str(key) for _, key in piece.keys] == kept


def test_a_pickup_of_a_beat_and_a_half_keeps_its_whole_beat(tmp_path):
    conductor = meta(0, "time_signature", numerator=3, denominator=8)
    conductor += meta(750, "time_signature", numerator=2, denominator=4)
    grid = read_piece(write(tmp_path / "a.mid", [conductor, played(range(0, 2700, 250))])).grid
    assert grid.beats_s == pytest.approx([0, 0.25, 0.75, 1.25, 1.75, 2.25, 2.75])
    assert grid.downbeats == (0, 2, 4, 6)


def test_a_track_for_each_hand_is_one_piano(tmp_path):
    (part,) = read_piece(write(tmp_path / "a.mid", [key(72, 0, 9), key(48, 0, 9, 1)])).parts
    assert [note.pitch for note in part.notes] == [48, 72]
