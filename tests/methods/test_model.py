from dataclasses import replace
from pathlib import Path

import numpy as np

from ost_transcribe.audio.spectrum import FRAME_SAMPLES, HOP_S, SAMPLE_RATE_HZ, centred_frames
from ost_transcribe.formats.dictionary_file import load_dictionary
from ost_transcribe.methods.learned.bands import transport_kernel
from ost_transcribe.methods.learned.method import LearnedMethod
from ost_transcribe.methods.learned.model import load_model, model_path

REPLAY = Path(__file__).parents[1] / "stored" / "replay.npz"


def scorer(head, dictionary=None):
    return LearnedMethod(load_model(None), dictionary or load_dictionary("general"), head)


def test_the_file_gives_what_the_training_network_gave():
    stored, model = np.load(REPLAY), load_model(None)
    bands, _ = scorer("final").analyse(centred_frames(stored["samples"]), 440.0)
    np.testing.assert_allclose(bands, stored["bands"], rtol=2e-3, atol=1e-6)
    kernel = transport_kernel(model.settings.front_end, load_dictionary("general"))
    for head in ("early", "final"):
        rows, scores = model.run(
            head, stored["bands"].astype(np.float32), stored["level_db"], kernel
        )
        assert rows.tolist() == stored["rows"].tolist()
        np.testing.assert_allclose(scores, stored[head], atol=2e-3)
    assert model_path(None).stat().st_size < 2_000_000


def test_the_early_head_looks_at_most_150_ms_ahead():
    stored, frames_ahead = np.load(REPLAY), 4
    assert frames_ahead * HOP_S + FRAME_SAMPLES / 2 / SAMPLE_RATE_HZ <= 0.15
    bands, level_db = stored["bands"].astype(np.float32), stored["level_db"]
    whole = scorer("early").score(bands, level_db, 440.0)[:30]
    cut = scorer("early").score(bands[: 30 + frames_ahead], level_db[: 30 + frames_ahead], 440.0)[
        :30
    ]
    sounding = cut[..., 1] > 0.5
    assert sounding.any()
    np.testing.assert_allclose(cut[sounding], whole[sounding], atol=0.02)


def test_the_dictionarys_partials_reach_the_network():
    stored, general = np.load(REPLAY), load_dictionary("general")
    inputs = stored["bands"].astype(np.float32), stored["level_db"], 440.0
    hollow = replace(general, partial_weights=general.partial_weights[:, ::-1])
    assert (
        np.abs(scorer("final", hollow).score(*inputs) - scorer("final").score(*inputs))[
            ..., :3
        ].max()
        > 0.01
    )
