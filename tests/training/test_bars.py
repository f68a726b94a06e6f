import zipfile

import numpy as np
import pytest

from ost_transcribe.analysis.beat_tracking import network
from ost_transcribe.analysis.beat_tracking.features import METRES, OnsetGroups
from training.bars.corpus.held_out import is_held_out
from training.bars.corpus.kern import read_kern
from training.bars.corpus.musicxml import read_movements
from training.bars.passages import load_library, save_library
from training.bars.playing import PLACE, play_score
from training.bars.prepare import regular_stretches
from training.bars.songs import arranged_passage
from training.chance import Chance

KERN = """\
**kern|**kern|**dynam
*k[f#]|*k[f#]|*
*M3/4|*M3/4|*
*MM90|*MM90|*
4r|4d|p
=1|=1|=1
*|*^|*
2.G|4g|[2.b|.
.|8qa|.|.
.|2f#|.|.
=2|=2|=2|=2
2.GG 2.D|2.g|2.b]|.
*|*v|*v|*
==|==|==
*-|*-|*-
""".replace("|", "\t")


def musicxml():
    def note(step, octave, length, staff, voice=1, alter=0, more=""):
        pitch = f"<step>{step}</step><alter>{alter}</alter><octave>{octave}</octave>"
        timing = f"<duration>{length}</duration>" if length else "<grace/>"
        place = f"<voice>{voice}</voice><staff>{staff}</staff>"
        return f"<note>{more}<pitch>{pitch}</pitch>{timing}{place}</note>"

    back = "<backup><duration>3</duration></backup>"
    bars = [
        "<attributes><divisions>1</divisions><key><fifths>1</fifths></key><staves>2</staves>"
        "<time><beats>3</beats><beat-type>4</beat-type></time></attributes><sound tempo='90'/>"
        + note("D", 4, 1, 1),
        note("G", 4, 1, 1)
        + note("A", 4, 0, 1)
        + note("F", 4, 2, 1, alter=1)
        + back.join(["", note("B", 4, 3, 1, 2, more="<tie type='start'/>"), note("G", 3, 3, 2, 5)]),
        back.join([note("G", 4, 3, 1), note("B", 4, 3, 1, 2), note("G", 2, 3, 2, 5)])
        + note("D", 3, 3, 2, 5, more="<chord/>"),
    ]
    measures = "".join(f"<measure>{bar}</measure>" for bar in bars)
    return f"<score-partwise><part>{measures}</part></score-partwise>"


@pytest.fixture(params=["kern", "musicxml"])
def score(request, tmp_path):
    path = tmp_path / "minuet"
    if request.param == "kern":
        path.write_text(KERN)
        return read_kern(path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("score.xml", musicxml())
    return next(read_movements(path))


def test_a_score_keeps_its_pickup_ties_voices_and_spelling(score):
    assert score.notes[["start", "length", "pitch", "fifths", "staff", "voice"]].tolist() == [
        (0, 1, 62, 2, 0, 0),
        (1, 3, 55, 1, 1, 0),
        (1, 1, 67, 1, 0, 0),
        (1, 6, 71, 5, 0, 1),
        (2, 0, 69, 3, 0, 0),
        (2, 2, 66, 6, 0, 0),
        (4, 3, 43, 1, 1, 0),
        (4, 3, 50, 2, 1, 0),
        (4, 3, 67, 1, 0, 0),
    ]
    ((metre, *timing),) = regular_stretches(score)
    assert (str(metre), timing) == ("3/4", [-2, 0, 7, 90])


def test_the_measured_works_are_held_out_and_their_neighbours_are_not():
    folder = "src/humdrum-chopin-first-editions/kern"
    assert is_held_out(f"{folder}/025_7-12-1a-BH-011.krn")
    assert not is_held_out(f"{folder}/025_7-12-1a-BH-012.krn")
    assert is_held_out("ftp/BachJS/BWV870/prelude/prelude.ly")


def test_rubato_moves_the_beats_with_the_notes():
    notes = np.array([(start / 2, 0.5, 0, 60, 0, 0) for start in range(200)])
    played = play_score(notes, 0, 0.6, Chance(0), freedom=1)
    on_beats = played.notes[:200:2]
    assert np.diff(played.beats_s).std() > 0.03
    np.testing.assert_allclose(on_beats[:, PLACE], range(100))
    np.testing.assert_allclose(on_beats[:, 0], played.beats_s[:100], atol=0.07)


def test_a_network_trains_from_a_stored_library_and_runs_once_exported(tmp_path, monkeypatch):
    pytest.importorskip("torch")
    from training.bars.export import export
    from training.bars.train import train

    passages = [arranged_passage(Chance(seed)) for seed in range(2)]
    save_library({"bands": passages}, tmp_path / "passages.npz")
    library = load_library(tmp_path / "passages.npz")
    np.testing.assert_allclose(library["bands"][1].notes[:, 0], passages[1].notes[:, 0], atol=0.01)
    train(library, tmp_path / "bars.pt", steps=1, rate=1e-3, seed=0)
    checkpoint = (tmp_path / "bars.pt").read_bytes()
    export(tmp_path / "bars.pt", tmp_path / "bars.onnx")
    assert (tmp_path / "bars.pt").read_bytes() == checkpoint

    monkeypatch.setattr(network, "MODEL", tmp_path / "bars.onnx")
    monkeypatch.setattr(network, "_session", network._session.__wrapped__)
    groups = OnsetGroups(np.array([(n, n + 1, n + 1, 60, 80, 0) for n in range(13)], float))
    heard = network.activations(groups, None, None)
    assert heard.beat.shape == (13,)
    assert heard.metre_and_period.shape[:2] == (2, len(METRES))
    assert np.isfinite(heard.phase).all()
