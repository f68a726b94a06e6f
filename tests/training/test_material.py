from pathlib import Path

import mido
import numpy as np
import pytest
import soundfile

from training.material.bank import BANK_RATE_HZ, Sample, SampleSet, load_bank, normalise, save_sets
from training.material.recipes import Kit, Notes, prepare_sounds
from training.material.scores import Track, load_scores, save_scores
from training.material.sfz import sample_pitches
from training.material.sources import SOURCES


def pluck(pitch, *, duration_s=1.0, partials=(1, 2, 3), rate_hz=BANK_RATE_HZ):
    times_s = np.arange(round(duration_s * rate_hz)) / rate_hz
    phases = 2 * np.pi * 440 * 2 ** ((pitch - 69) / 12) * times_s
    return 0.3 * np.exp(-6 * times_s) * sum(np.sin(n * phases) / n for n in partials)


def record(path, sound):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, np.concatenate([np.zeros(9000), sound]), 44100)


def decibels(sound):
    return 10 * np.log10(np.mean(np.square(sound, dtype=float)))


@pytest.mark.parametrize("family", ["guitar", "drums", "speech"])
def test_stored_sounds_keep_their_timing_and_their_quiet_tails(tmp_path, family):
    saved = [
        SampleSet(
            name, family, [Sample(p, 80, normalise(pluck(p, duration_s=p / 60))) for p in ps], 3
        )
        for name, ps in {"low": (52.25, 59), "high": (71,)}.items()
    ]
    (tmp_path / "sounds").mkdir()
    save_sets(saved[:1], tmp_path / "sounds/a.json")
    save_sets(saved[1:], tmp_path / "sounds/b.json")
    loaded = load_bank(tmp_path, tmp_path / "cache")

    assert [(s.name, s.family, s.weight) for s in loaded] == [
        ("low", family, 3),
        ("high", family, 3),
    ]
    for before_set, after_set in zip(saved, loaded, strict=True):
        for before, after in zip(before_set.samples, after_set.samples, strict=True):
            assert (after.pitch, after.velocity) == (before.pitch, 80)
            # One sample early or late would give more than this.
            assert decibels(after.sound - before.sound) < decibels(np.diff(before.sound)) - 3
            tail = slice(-6400, -3200)
            assert decibels(after.sound[tail]) == pytest.approx(decibels(before.sound[tail]), abs=1)


def test_notes_are_trimmed_and_measured_and_a_wrong_octave_is_left_out(tmp_path):
    for name, pitch in {"A3": 57.3, "E4": 76, "C#5": 73}.items():
        record(tmp_path / f"lute/{name}_f.wav", pluck(pitch, rate_hz=44100))
    recipe = Notes("lute", "guitar", 2, "lute", "{pitch}_{layer}.wav", {"f": 100})
    (lute,) = recipe.sample_sets(tmp_path)

    assert [sample.pitch for sample in lute.samples] == pytest.approx([57.3, 73], abs=0.03)
    for sample in lute.samples:
        assert np.argmax(np.abs(sample.sound) > 0.5) < 0.004 * BANK_RATE_HZ
        assert decibels(sample.sound[: BANK_RATE_HZ // 10]) == pytest.approx(0, abs=0.1)


def test_an_inharmonic_bar_keeps_its_pitch(tmp_path):
    record(tmp_path / "bar/C5.wav", pluck(72, partials=(1, 2.5, 6.3), rate_hz=44100))
    (bar,) = Notes("bar", "struck", 1, "bar", "{pitch}.wav").sample_sets(tmp_path)
    assert [sample.pitch for sample in bar.samples] == pytest.approx([72], abs=0.03)


def test_a_kit_mixes_its_microphones_and_takes_velocities_from_levels(tmp_path):
    for hit, gain in {"hard": 1, "soft": 0.25}.items():
        for microphone, pitch in {"close": 45, "room": 81, "unused": 93}.items():
            sound = gain * pluck(pitch, partials=(1,), rate_hz=44100)
            record(tmp_path / f"kit/{microphone}/tom_{hit}.wav", sound)
    recipe = Kit("kit", 1, "kit", "{microphone}/{drum}_.*", {"tom": 45}, {"close": 1, "room": 0.5})
    (kit,) = recipe.sample_sets(tmp_path)

    assert [(s.pitch, round(s.velocity / 127, 2)) for s in kit.samples] == [(45, 0.5), (45, 1)]
    by_hertz = np.abs(np.fft.rfft(kit.samples[1].sound.astype(float), BANK_RATE_HZ))
    assert by_hertz[[880, 1760]] / by_hertz[110] == pytest.approx([0.5, 0], abs=0.03)


def test_a_rebuild_prepares_only_what_changed(tmp_path):
    for folder in ("kept", "changed"):
        record(tmp_path / f"{folder}/A3.wav", pluck(57, rate_hz=44100))
    for weight in (1, 5):
        recipes = [
            Notes("kept", "guitar", 1, "kept", "{pitch}.wav"),
            Notes("changed", "guitar", weight, "changed", "{pitch}.wav"),
        ]
        prepare_sounds(recipes, tmp_path, tmp_path / "material")
        (tmp_path / "kept/A3.wav").unlink(missing_ok=True)
        bank = load_bank(tmp_path / "material", tmp_path / "cache")
        assert [(s.name, s.weight) for s in bank] == [("changed", weight), ("kept", 1)]


def test_sfz_regions_inherit_from_their_group_alone():
    text = r"""
        // <region> sample=commented.wav key=1
        <group> pitch_keycenter=c#3
        <region> sample=Samples\soft note.wav lokey=40 hikey=50
        <region> pitch_keycenter=52
        sample=Samples/E.$EXT // the loud one
        <group> volume=-3
        <region> key=70 sample=high.flac <region> sample=middle.flac
    """
    assert sample_pitches(text) == {"soft note": 49, "E": 52, "high": 70, "middle": 60}


def test_midi_keeps_key_releases_apart_from_the_pedal(tmp_path):
    pytest.importorskip("symusic", reason="reading the collections needs the train extra")
    from training.material.midi_collections import read_midi

    def pedal(value):
        return mido.Message("control_change", control=64, value=value, time=100)

    down = mido.Message("note_on", note=60, velocity=70)
    up = mido.Message("note_off", note=60, time=100)
    messages = [down, pedal(63), pedal(64), up, pedal(127), pedal(10), down, pedal(90), up]
    mido.MidiFile(ticks_per_beat=500, tracks=[mido.MidiTrack(messages)]).save(tmp_path / "a.mid")
    (track,) = read_midi(tmp_path / "a.mid")

    assert track.notes == pytest.approx(np.array([[0, 0.3, 60, 70], [0.5, 0.7, 60, 70]]))
    assert track.pedal == pytest.approx(np.array([[0.2, 0.5], [0.6, 0.7]]))


def test_scores_come_back_as_they_were_saved(tmp_path):
    piano = Track(
        0, False, np.array([[9.5, 10.25, 60, 70], [11, 12, 64, 1]]), np.array([[9.6, 13]])
    )
    drums = Track(0, True, np.array([[0.001, 0.1, 36, 127]]), np.empty((0, 2)), bpm=92.5)
    saved = {"bands": [[drums, piano], [piano]], "grooves": [[drums]]}
    save_scores(saved, tmp_path)

    def plain(scores):
        return {
            name: [
                [(t.program, t.drums, t.bpm, t.notes.tolist(), t.pedal.tolist()) for t in piece]
                for piece in pieces
            ]
            for name, pieces in scores.items()
        }

    assert plain(load_scores(tmp_path)) == plain(saved)


def test_every_source_is_credited_with_its_author_and_terms():
    rows = (Path(__file__).parents[2] / "docs/credits.md").read_text(encoding="utf-8").splitlines()
    for source in SOURCES:
        name = source.name if source.client == "git" else source.client
        assert any(all(s in row for s in (name, source.author, source.terms)) for row in rows), (
            source
        )


def test_no_two_sources_share_a_folder():
    assert len({source.folder_name for source in SOURCES}) == len(SOURCES)
