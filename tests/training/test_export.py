import numpy as np
import pytest

pytest.importorskip("torch", reason="training needs the train extra")

import onnx
from click.testing import CliRunner

from ost_transcribe.formats.dictionary_file import load_dictionary
from ost_transcribe.methods.learned.bands import FrontEnd, transport_kernel
from ost_transcribe.methods.learned.model import load_model, model_path
from ost_transcribe.methods.learned.runtime import open_session
from tests import rendered
from tests.methods.test_model import STORED, replay_errors
from training.chance import Chance
from training.network import export
from training.network.clips import analyse, save_shard
from training.network.model import Network
from training.network.quantisation.rounding import round_weights
from training.network.weights import SHIPPED_WEIGHTS, load_weights
from training.scenes.studio import Studio


def test_in_floats_the_file_is_the_training_network(tmp_path):
    network = load_weights(Network(FrontEnd()), SHIPPED_WEIGHTS)
    export.export(network, tmp_path / "a.onnx", {"early": {}, "final": {}})
    for head in ("early", "final"):
        for name, error in replay_errors(load_model(tmp_path / "a.onnx"), head).items():
            assert np.abs(error).max() < 0.02, name


def test_the_command_writes_8_bits_that_stay_near_the_training_network(tmp_path, monkeypatch):
    monkeypatch.setattr(export, "_EXAMPLES", 16)
    scenes = (rendered.pianist, rendered.band)
    takes = [scene(Studio(rendered.material(), Chance(0))).at_level(-26) for scene in scenes]
    clips = [analyse(take, load_dictionary("general"), grid_semitones=0) for take in takes]
    (tmp_path / "shards").mkdir()
    save_shard(clips, tmp_path / "shards" / "0.npz")
    arguments = [SHIPPED_WEIGHTS, tmp_path, path := tmp_path / "a.onnx"]
    assert CliRunner().invoke(export.main, list(map(str, arguments))).exit_code == 0
    assert path.stat().st_size < 0.6 * SHIPPED_WEIGHTS.stat().st_size
    assert load_model(path).settings == load_model(None).settings
    for name, error in replay_errors(load_model(path), "final").items():
        assert np.sqrt(np.mean(error**2)) < 0.15, name  # two clips give poor ranges


def test_no_two_shipped_weights_can_saturate_a_sum_of_16_bits():
    arrays = map(onnx.numpy_helper.to_array, onnx.load(model_path(None)).graph.initializer)
    kernels = [each for each in arrays if each.dtype == np.int8 and each.ndim == 4]
    assert len(kernels) > 30
    for kernel in kernels:
        sizes = np.sort(np.abs(kernel.reshape(len(kernel), -1).astype(int)))
        assert 255 * sizes[:, -2:].sum(axis=1).max() <= np.iinfo(np.int16).max


def test_live_input_does_not_run_the_final_head():
    stored, session = np.load(STORED / "replay.npz"), open_session(model_path(None).read_bytes())
    inputs = {"bands": stored["bands"].astype("f4"), "level_db": stored["level_db"]}
    inputs["kernel"] = transport_kernel(FrontEnd(), load_dictionary("general"))
    names = ["early/rows/onset", "final/rows/onset"]
    early, final = session.run(names, inputs | {"is_final": np.array(False)})
    assert (early.size > 0, final.size) == (True, 0)


def test_rounding_makes_up_for_its_errors_where_inputs_go_together():
    random = np.random.default_rng(0)
    inputs = 100 + random.normal(0, 20, (2000, 8)) @ random.normal(size=(8, 40))
    inputs += random.normal(size=inputs.shape)
    weights, bias = random.normal(size=(5, 40)), random.normal(size=5)
    with_ones = np.column_stack([inputs, np.ones(len(inputs))])
    whole, scales, new_bias = round_weights(weights, bias, with_ones.T @ with_ones)
    nearest = np.round(weights / scales[:, None])
    wanted = inputs @ weights.T + bias
    error = inputs @ whole.T * scales + new_bias - wanted
    assert np.array_equal(whole, np.round(whole))
    assert np.sqrt(np.mean(error**2)) < 0.5 * (inputs @ nearest.T * scales - wanted).std(0).mean()
