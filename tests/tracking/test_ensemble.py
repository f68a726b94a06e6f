"""Lines, drums, the pedal and the choice of instruments, on activations drawn by hand."""

import numpy as np
import pytest

from ost_transcribe import Settings
from ost_transcribe.formats.dictionary_file import load_dictionary
from ost_transcribe.methods.learned.model import load_model
from ost_transcribe.methods.stream import FILE_BUFFERING, LEAD_IN_FRAMES
from ost_transcribe.tracking.builder import PieceBuilder

NAMES = ("voice", "bass", "guitar", "piano", "strings", "winds", "other")
KICK, SNARE, CLOSED_HAT, OPEN_HAT = range(4)


class Drawing:
    def __init__(self, seconds=30):
        self.times = (np.arange(50 * seconds) - LEAD_IN_FRAMES) / 50
        shapes = {
            (88,): "onset frame offset loudness_db key lead_onset lead_frame lead_deviation",
            (88, 7): "instrument_onset instrument_frame",
            (2,): "line_onset line_frame",
            (7,): "drum_onset drum_loudness_db",
            (): "pedal speech peak_db tuning_semitones",
        }
        self.rolls = {
            name: np.zeros((len(self.times), *shape), np.float32)
            for shape, names in shapes.items()
            for name in names.split()
        }
        self.rolls["peak_db"] -= 60

    def peak(self, at_s, reach_s=0.04):
        return np.maximum(1 - np.abs(self.times - at_s) / reach_s, 0)

    def span(self, start_s, end_s):
        return (self.times >= start_s) & (self.times < end_s)

    def note(self, onset_s, offset_s, pitch, *, key_s=None, **chances):
        rolls, row = self.rolls, round(pitch) - 21
        rolls["onset"][:, row] += self.peak(onset_s)
        rolls["frame"][:, row] += self.span(onset_s, offset_s)
        rolls["key"][:, row] += self.span(onset_s, key_s or offset_s)
        for name, chance in chances.items():
            rolls["instrument_onset"][:, row, NAMES.index(name)] += chance * self.peak(onset_s)
            held = chance * self.span(onset_s, offset_s)
            rolls["instrument_frame"][:, row, NAMES.index(name)] += held

    def sing(self, onset_s, offset_s, pitch, *, scoop_s=0):
        self.note(onset_s, offset_s, pitch, voice=1)
        self.rolls["lead_onset"][:, round(pitch) - 21] += self.peak(onset_s)
        self.rolls["line_onset"][:, 0] += self.peak(onset_s)
        self.rolls["line_frame"][:, 0] += self.span(onset_s, offset_s)
        stages = (onset_s, onset_s + scoop_s, pitch - 2), (onset_s + scoop_s, offset_s, pitch)
        for start_s, end_s, sung in stages:
            cells = self.span(start_s, end_s), round(sung) - 21
            self.rolls["lead_frame"][cells], self.rolls["lead_deviation"][cells] = (
                1,
                sung - round(sung),
            )

    def piece(self, **options):
        thresholds = load_model(None).settings.heads["final"].thresholds
        general = load_dictionary("general")
        builder = PieceBuilder(Settings(**options), general, thresholds, FILE_BUFFERING)
        builder.heard_s = self.times[-1]
        builder.push([self.rolls])
        builder.flush()
        return builder.piece(440.0)

    def pitches(self, **options):
        return {part.name: [n.pitch for n in part.notes] for part in self.piece(**options).parts}


def test_a_scoop_is_part_of_its_note():
    drawing = Drawing()
    for index, pitch in enumerate((60, 60, 62, 62, 62)):
        drawing.sing(1 + index / 2, 1.45 + index / 2, pitch, scoop_s=0.12)
    assert drawing.pitches() == {"voice": [60, 60, 62, 62, 62]}


def test_a_lone_singer_is_followed_while_sinking_past_a_quarter_tone():
    drawing, rng = Drawing(90), np.random.default_rng(0)
    tune = rng.choice([60, 62, 64, 65, 67], 170).tolist()
    for index, pitch in enumerate(tune):
        drawing.sing(
            1 + index / 2, 1.45 + index / 2, pitch - 0.7 * index / 170 + rng.normal(0, 0.1)
        )
    assert drawing.pitches() == {"voice": tune}
    assert drawing.piece().tuning_hz == pytest.approx(440 * 2 ** (-0.35 / 12), abs=1.5)
    assert drawing.pitches(tuning=440) != {"voice": tune}


def test_speech_is_left_out_unless_a_voice_is_asked_for():
    drawing = Drawing()
    for index in range(20):
        drawing.sing(1 + index, 1.3 + index, 50)
    drawing.rolls["speech"][drawing.span(0, 10.5)] = 1
    assert len(drawing.piece().notes) in range(8, 13)
    assert "speech" in drawing.piece().warnings[0]
    assert len(drawing.piece(instrument="voice").notes) == 20


def test_a_tone_that_is_taken_for_a_voice_but_gives_no_line_keeps_its_notes():
    drawing = Drawing()
    drawing.note(1, 3, 45, voice=0.5, strings=0.3)
    assert drawing.pitches() == {"voice": [45]}


def test_a_choir_keeps_all_its_voices():
    drawing = Drawing()
    for bar in range(8):
        drawing.sing(1 + bar, 1.9 + bar, 72)
        for pitch in (48, 55, 64):
            drawing.note(1 + bar, 1.9 + bar, pitch, voice=1)
    assert sorted(drawing.pitches()["voice"]) == sorted(8 * [48, 55, 64, 72])


def test_a_few_doubtful_notes_make_no_instrument_but_sure_ones_do():
    def parts(**chances):
        drawing = Drawing()
        for index in range(50):
            drawing.note(1 + index / 2, 1.4 + index / 2, 50, piano=0.9, guitar=0.05)
        for index in range(8):
            drawing.note(1.2 + index, 1.5 + index, 70, **chances)
        return {name: len(pitches) for name, pitches in drawing.pitches().items()}

    assert parts(guitar=0.5, piano=0.35) == {"piano": 58}
    assert parts(guitar=0.95, piano=0.02) == {"guitar": 8, "piano": 50}


def test_two_instruments_can_play_one_pitch_and_the_user_can_say_who_plays():
    drawing = Drawing()
    for index in range(10):
        drawing.note(1 + index, 1.5 + index, 60, piano=0.97, winds=0.97 * (index < 5))
        drawing.note(1.5 + index, 2 + index, 72, winds=0.97)
    assert drawing.pitches()["piano"] == 10 * [60]
    assert drawing.pitches()["winds"].count(60) == 5
    assert list(drawing.pitches(instrument="strings")) == ["strings"]


def test_a_slow_tune_is_kept_beside_a_busy_guitar():
    drawing = Drawing()
    for index in range(140):
        for pitch in (40, 47, 52, 56, 59):
            drawing.note(1 + index / 5, 1.18 + index / 5, pitch, guitar=1)
    for index in range(4):
        drawing.sing(2 + 6 * index, 5 + 6 * index, 64 + index)
    assert drawing.pitches()["voice"] == [64, 65, 66, 67]


def test_a_sung_note_stays_in_its_neighbours_octave_unless_the_leap_is_sure():
    def tune(low_chance):
        drawing = Drawing()
        for index, pitch in enumerate((60, 62, 64, 74, 62, 60, 59)):
            drawing.sing(1 + index, 1.8 + index, pitch)
        drawing.rolls["lead_frame"][drawing.span(4, 4.8), 62 - 21] = low_chance
        return drawing.pitches()["voice"]

    assert tune(0.7) == [60, 62, 64, 62, 62, 60, 59]
    assert tune(0) == [60, 62, 64, 74, 62, 60, 59]


def test_a_doubtful_note_goes_to_the_instrument_that_is_free_and_plays_that_high():
    drawing = Drawing()
    for bar in range(24):
        for pitch in (48, 55, 64):
            drawing.note(1 + bar, 1.9 + bar, pitch, winds=0.9, strings=0.1)
        chances = {"strings": 0.35, "winds": 0.55} if bar % 3 else {"strings": 0.95, "winds": 0.03}
        drawing.note(1 + bar, 1.9 + bar, 72, **chances)
    assert drawing.pitches()["strings"] == 24 * [72]


def test_a_masked_hi_hat_is_found_from_the_bars_around_and_a_stray_one_is_not():
    drawing = Drawing()
    for beat in range(48):
        at_s = 1 + beat / 2
        drawing.rolls["drum_onset"][:, SNARE if beat % 2 else KICK] += drawing.peak(at_s)
        faint = beat in (13, 30)
        drawing.rolls["drum_onset"][:, CLOSED_HAT] += (0.2 if faint else 0.8) * drawing.peak(at_s)
    drawing.rolls["drum_onset"][:, CLOSED_HAT] += 0.2 * drawing.peak(10.2)
    (drums,) = drawing.piece().parts
    hats_s = [note.onset_s for note in drums.notes if note.pitch == 42]
    np.testing.assert_allclose(hats_s, 1 + np.arange(48) / 2, atol=0.02)


def test_a_hi_hat_is_open_or_closed_and_a_stray_knock_is_no_drummer():
    drawing = Drawing()
    drawing.rolls["drum_onset"][:, KICK] += drawing.peak(1)
    assert drawing.pitches() == {"notes": []}
    assert drawing.pitches(instrument="drums") == {"drums": [36]}
    for at_s, closed, opened in ((2, 0.35, 0.6), (3, 0.9, 0), (4, 0.9, 0), (5, 0.9, 0)):
        drawing.rolls["drum_onset"][:, CLOSED_HAT] += closed * drawing.peak(at_s)
        drawing.rolls["drum_onset"][:, OPEN_HAT] += opened * drawing.peak(at_s)
    assert drawing.pitches() == {"drums": [36, 46, 42, 42, 42]}


def test_a_key_that_always_booms_is_evened_out_but_one_accent_stays():
    drawing = Drawing()
    drawing.rolls["loudness_db"] -= 25
    drawing.rolls["loudness_db"][:, 62 - 21] += 6
    drawing.rolls["loudness_db"][drawing.span(10.9, 11.1)] += 6
    for index in range(98):
        drawing.note(
            1 + index / 4, 1.2 + index / 4, (57, 59, 60, 62, 64, 65, 67)[index % 7], piano=1
        )
    levels = [note.velocity for note in drawing.piece().notes]
    accent = levels.pop(40)
    assert np.ptp(levels) <= 5
    assert accent - np.median(levels) >= 15


def test_keys_come_up_under_the_pedal_which_holds_them_on():
    drawing = Drawing()
    drawing.note(1, 3, 48, key_s=1.5, piano=1)
    drawing.note(3, 5, 52, key_s=3.6, piano=1)
    drawing.note(6, 6.5, 55, piano=1)
    drawing.rolls["pedal"][drawing.span(1.2, 3) | drawing.span(3.12, 5)] = 1
    # Neither a slight dip nor a slight rise is a change.
    drawing.rolls["pedal"][drawing.span(2, 2.2) | drawing.span(8, 9)] = 0.45
    drawing.rolls["pedal"][drawing.span(8.3, 8.7)] = 0.58
    (piano,) = drawing.piece().parts
    np.testing.assert_allclose(piano.pedal, [(1.2, 3), (3.12, 5)], atol=0.03)
    ends_s = [(note.key_up_s, note.offset_s) for note in piano.notes]
    np.testing.assert_allclose(ends_s, [(1.5, 3), (3.6, 5), (6.5, 6.5)], atol=0.03)


@pytest.mark.parametrize(
    ("onset_s", "pitch", "kept"), [(0, 31, 0), (0, 35, 0), (0, 38, 1), (1, 31, 1)]
)
def test_a_long_note_at_a_mains_pitch_from_the_first_sample_is_hum(onset_s, pitch, kept):
    drawing = Drawing()
    drawing.note(onset_s, 9, pitch, other=1)
    drawing.note(2, 3, 70, other=1)
    assert len(drawing.piece().notes) == 1 + kept


def test_a_loud_recording_with_little_in_it_says_so():
    drawing = Drawing()
    drawing.note(1, 2, 60, piano=1)
    assert not drawing.piece().warnings
    drawing.rolls["peak_db"] += 45
    assert "little was found" in drawing.piece().warnings[0]
