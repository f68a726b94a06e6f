from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import ost_transcribe
from ost_transcribe import evaluate, transcribe
from ost_transcribe.audio.spectrum import FRAME_SAMPLES, HOP_S, SAMPLE_RATE_HZ, centred_frames
from ost_transcribe.formats.dictionary_file import load_dictionary
from ost_transcribe.methods.learned.bands import transport_kernel
from ost_transcribe.methods.learned.method import LearnedMethod
from ost_transcribe.methods.learned.model import load_model
from tests.sounds import EXAMPLE, EXAMPLE_NOTES

STORED = Path(__file__).parents[1] / "stored"


def method(head, dictionary=None):
    return LearnedMethod(load_model(None), dictionary or load_dictionary("general"), head)


def replay(model, stored, head):
    kernel = transport_kernel(model.settings.front_end, load_dictionary("general"))
    return model.run(head, stored["bands"].astype("f4"), stored["level_db"], kernel)


def replay_errors(model, head):
    """Return each output's differences from the training network's, with 20 dB counted as 1."""
    stored = np.load(STORED / "replay.npz")
    rows, by_row, stream = replay(model, stored, head)
    assert len({*rows} ^ {*stored["rows"]}) <= 1  # one may lie right at the gate
    _, ours, theirs = np.intersect1d(rows, stored["rows"], return_indices=True)
    errors = {}
    for group, found, wanted in (("rows", by_row, theirs), ("stream", stream, ...)):
        for activation, values in found.items():
            name, values = f"{head}/{group}/{activation}", np.moveaxis(values, 0, -1)
            error = values[ours if group == "rows" else ...] - stored[name][wanted]
            errors[name] = error / 20 if name.endswith("_db") else error
    assert errors.keys() == {name for name in stored if name.startswith(head)}
    return errors


@pytest.mark.parametrize("head", ["early", "final"])
def test_the_file_gives_what_the_training_network_gave(head):
    stored = np.load(STORED / "replay.npz")
    bands, _ = method(head).analyse(centred_frames(stored["samples"]), 440.0)
    np.testing.assert_allclose(bands, stored["bands"], rtol=2e-3, atol=1e-6)
    for name, error in replay_errors(load_model(None), head).items():
        assert np.sqrt(np.mean(error**2)) < 0.05, name  # the rounding to 8 bits
        assert np.abs(error).max() < 0.25, name


def test_a_model_file_of_version_1_gives_what_it_gave_as_one_part():
    path, stored = STORED / "model-1.onnx", np.load(STORED / "model-1-replay.npz")
    for head in ("early", "final"):
        rows, by_row, _ = replay(load_model(path), stored, head)
        assert rows.tolist() == stored["rows"].tolist()
        together = np.stack(list(by_row.values()), -1).swapaxes(0, 1)
        np.testing.assert_allclose(together, stored[head], atol=2e-3)
    result = transcribe(EXAMPLE, model=path)
    assert [part.name for part in result.parts] == ["notes"]
    assert evaluate(EXAMPLE_NOTES, result).note.f_measure > 0.98


def test_all_shipped_models_take_less_than_5_mb():
    package = Path(ost_transcribe.__file__).parent
    sizes = [path.stat().st_size for kind in ("onnx", "npz") for path in package.rglob(f"*.{kind}")]
    assert 1_000_000 < sum(sizes) < 5_000_000


def test_the_early_head_looks_at_most_150_ms_ahead():
    stored, early, now = np.load(STORED / "replay.npz"), method("early"), 20
    bands, level_db = stored["bands"].astype(np.float32), stored["level_db"]
    before = early.activate(bands, level_db, 440.0)["frame"][now]

    def reaches(frames_ahead):
        changed = bands.copy()
        changed[now + frames_ahead] *= 1.5
        after = early.activate(changed, level_db, 440.0)["frame"][now]
        return np.abs(after - before)[before > 0.5].max() > 1e-6

    furthest = max(frames for frames in range(12) if reaches(frames))
    assert early.lookahead_frames <= furthest
    assert furthest * HOP_S + FRAME_SAMPLES / 2 / SAMPLE_RATE_HZ <= 0.15


def test_the_dictionarys_partials_reach_the_network():
    stored, general = np.load(STORED / "replay.npz"), load_dictionary("general")
    inputs = stored["bands"].astype(np.float32), stored["level_db"], 440.0
    hollow = replace(general, partial_weights=general.partial_weights[:, ::-1])
    frames = [method("final", each).activate(*inputs)["frame"] for each in (hollow, general)]
    assert np.abs(frames[0] - frames[1]).max() > 0.01
