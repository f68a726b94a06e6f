import json
import subprocess
import sys
from pathlib import Path

import pytest

from ost_transcribe import evaluate
from ost_transcribe.formats.dictionary_file import load_dictionary
from tests import rendered
from tests.programs import run
from tests.sounds import PIECE_NOTES, save, save_table
from training.chance import Chance
from training.network.clips import analyse, save_shard
from training.scenes.studio import Studio

torch = pytest.importorskip("torch", reason="training needs the train extra")
CHECKOUT = Path(__file__).parents[2]


def train(work, *options):
    """Return the model file and the weights that three steps give."""
    model = work / "mine.onnx"
    arguments = [work, "-o", model, "--steps", 3, "--crops", 2, "--hours", 0.1, *options]
    command = [sys.executable, "-m", "training", *map(str, arguments)]
    done = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "trained for 3 steps" in done.stdout
    assert not list(work.glob("*.checkpoint"))
    weights = torch.load(model.with_suffix(".pt"))
    assert all(tensor.isfinite().all() for tensor in weights.values())
    return model, weights


def transcribed(song, model):
    done = run("transcribe", song, "--model", model, "-o", song.with_suffix(".json"))
    assert done.returncode == 0, done.stderr
    return song.with_suffix(".json")


def test_a_network_is_trained_from_nothing_exported_and_used(song, tmp_path):
    scenes = (rendered.pianist, rendered.band)
    takes = [scene(Studio(rendered.material(), Chance(0))).at_level(-26) for scene in scenes]
    clips = [analyse(take, load_dictionary("general"), grid_semitones=0) for take in takes]
    (tmp_path / "shards").mkdir()
    save_shard(clips, tmp_path / "shards" / "0.npz")
    model, _ = train(tmp_path)
    result = transcribed(song, model)
    assert json.loads(result.read_text())["duration_s"] > PIECE_NOTES[-1].onset_s
    assert evaluate(PIECE_NOTES, result).note.f_measure < 0.5  # so it is not the shipped network


def test_fine_tuning_moves_the_shipped_weights_and_keeps_what_they_know(song, piece, tmp_path):
    takes = tmp_path / "takes"
    save(takes / "plain.wav", piece)
    save_table(takes / "plain.notes.csv", PIECE_NOTES)
    save(takes / "named.wav", piece)
    rows = "".join(f"{n.onset_s},{n.offset_s},{n.pitch},piano\n" for n in PIECE_NOTES)
    (takes / "named.notes.csv").write_text(f"onset,offset,pitch,instrument\n{rows}0.5,0.6,36,drums")
    model, weights = train(tmp_path, "--fine-tune", takes)
    shipped = torch.load(CHECKOUT / "training" / "network" / "notes.pt")
    assert any(
        not weights[name].equal(kernel) for name, kernel in shipped.items() if kernel.ndim > 1
    )
    assert evaluate(PIECE_NOTES, transcribed(song, model)).note.f_measure > 0.8
