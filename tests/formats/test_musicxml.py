import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import music21
import pytest

from ost_transcribe import InputError
from ost_transcribe.formats import musicxml, pdf
from ost_transcribe.music.chord import Chord
from tests.programs import required_program, run
from tests.sheets import line, piece_of, played, written, xml_of
from tests.sounds import play, save, save_table, waltz

TITLE = '<b>R&B\x07 #panic("Étude") {offset}'


def test_a_waltz_comes_back_on_its_beats(tmp_path):
    notes = waltz(bpm := 120)
    recording = save(tmp_path / "waltz.wav", play(notes))
    options = "--one-track", "--metre", "3/4", "--tempo-near", bpm
    assert run("transcribe", recording, "-o", tmp_path / "a.musicxml", *options).returncode == 0
    score = music21.converter.parse(tmp_path / "a.musicxml", forceSource=True)
    wanted = {(round((note.onset_s - 0.5) * bpm / 60), note.pitch) for note in notes}
    struck = {(start, pitch) for staff in score.parts for start, _, pitch in written(staff)}
    assert len(wanted & struck) >= 0.95 * len(wanted)
    assert len(score.parts) == 2
    assert {signature.ratioString for signature in score["TimeSignature"]} == {"3/4"}
    assert {signature.sharps for signature in score["KeySignature"]} == {1}


def test_the_command_writes_a_transposed_lead_sheet(tmp_path):
    tune = line("E5:2 D5 C5 G5:4 " * 2)
    table = save_table(tmp_path / "song.csv", played(tune + line("C3+E3+G3 " * 8, 2), jitter_s=0))
    options = "--lead-sheet", "--transpose", 2, "--tempo", 100, "--metre", "4/4"
    assert run("transcribe", table, "-o", tmp_path / "a.musicxml", *options).returncode == 0
    (staff,) = music21.converter.parse(tmp_path / "a.musicxml", forceSource=True).parts
    assert [pitch - 2 for *_, pitch in written(staff)] == [pitch for *_, pitch in tune]
    assert staff["ChordSymbol"][0].root().name == "D"


def test_a_file_name_stays_text_and_no_composer_is_named():
    root = xml_of(piece_of(played(line("C4")), source=Path(f"{TITLE}.wav")))
    assert root.findtext("movement-title") == TITLE.replace("\x07", "\\x07")
    assert root.find(".//creator") is None


@pytest.mark.parametrize("rows", [[], [(0, 0, 60)], [(0, 1, 0), (1, 300, 127)]])
def test_no_notes_and_extreme_ones_make_a_valid_score(rows):
    assert len(
        xml_of(piece_of(played(rows))).xpath("//note[pitch and not(tie/@type='stop')]")
    ) == len(rows)


def test_a_compressed_score_is_laid_out_as_the_standard_asks(tmp_path):
    tune = line("C5 D5 E5 G5")
    path = tmp_path / "a.mxl"
    path.write_bytes(musicxml.encode_compressed(piece_of(played(tune))))
    first = zipfile.ZipFile(path).infolist()[0]
    assert (first.filename, first.compress_type) == ("mimetype", zipfile.ZIP_STORED)
    assert written(music21.converter.parse(path, forceSource=True).parts[0]) == tune


def test_a_pdf_has_its_pages_and_its_text_from_any_thread():
    piece = piece_of(
        played(line("C3+E5 D3+F5 " * 300)),
        source=Path(f"{TITLE}.wav"),
        chords=(Chord(0, 9, "Bb:min7"),),
    )
    with ThreadPoolExecutor(1) as pool:
        contents = pool.submit(pdf.encode, piece).result()
    command = [required_program("pdftotext"), "-", "-"]
    text = subprocess.run(command, input=contents, capture_output=True, check=True).stdout.decode()
    assert 2 <= text.count("\f") <= 6
    assert TITLE.replace("\x07", "\\x07") in text
    assert all(wanted in "".join(text.split()) for wanted in ("=100", "m7"))
    assert b"Leipzig" in contents


def test_a_pdf_of_thousands_of_bars_is_refused():
    with pytest.raises(InputError, match="10,000 bars"):
        pdf.encode(piece_of(played([(0, 1, 60), (50_000, 1, 60)])))


def test_musicxml_needs_no_extra():
    program = "import sys, ost_transcribe.formats.musicxml; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout
    assert "ost_transcribe.engraving.sheet" in loaded
    assert not {"music21", "verovio", "typst"} & set(loaded.split())
