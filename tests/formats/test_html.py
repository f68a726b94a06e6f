"""The page and the report, in a real browser."""

import math
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from ost_transcribe import Note, Transcription, evaluate, transcribe
from ost_transcribe.formats.layers import BLUE, GREEN, RED
from ost_transcribe.music.chord import Chord
from ost_transcribe.music.grid import Grid, Metre
from ost_transcribe.music.instruments import DRUMS, GUITAR, VOICE
from ost_transcribe.music.piece import Part
from tests.programs import required_program, run, wait_until
from tests.sounds import PIECE_NOTES, play, save, save_table

PHONE = {"viewport": {"width": 390, "height": 800}, "is_mobile": True, "has_touch": True}
BAND = Transcription(
    parts=[
        Part(VOICE, [Note(0.5, 7.5, 73)]),
        Part(GUITAR, [Note(0.5, 7.5, 45, string=5, fret=0), Note(0.5, 7.5, 52, string=4, fret=2)]),
        Part(DRUMS, [Note(beat / 4, beat / 4, (36, 38, 42)[beat % 3]) for beat in range(2, 30)]),
    ],
    duration_s=8,
    grid=Grid(tuple(beat / 2 for beat in range(18)), (0, 1, 5, 9, 13, 17), Metre(4, 4), 120),
    chords=(Chord(0, 4.5, "A:maj"), Chord(4.5, 8, "F#:min7/b3")),
)


@pytest.fixture(scope="module")
def browser():
    program = required_program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@contextmanager
def offline_page(browser, **device):
    """The test fails if the page raises an error or asks for anything outside."""
    page, problems = browser.new_context(offline=True, **device).new_page(), []
    page.add_init_script(path=Path(__file__).with_name("browser.js"))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on(
        "request", lambda request: request.url.startswith("http") and problems.append(request.url)
    )
    yield page
    page.context.close()
    assert problems == []


@pytest.fixture
def page(browser):
    with offline_page(browser) as page:
        yield page


@pytest.fixture
def phone(browser):
    with offline_page(browser, **PHONE) as page:
        yield page


@pytest.fixture(scope="module")
def heard_song(tmp_path_factory, piece):
    folder = tmp_path_factory.mktemp("page")
    transcribe(save(folder / "song.wav", piece), one_track=True).save(folder / "a.html")
    return (folder / "a.html").as_uri()


def show(page, music, folder):
    music.save(folder / "a.html", force=True)
    page.goto((folder / "a.html").as_uri())


def report(page, folder, *arguments):
    done = run("evaluate", *arguments, "--report", folder / "report.html")
    page.goto((folder / "report.html").as_uri())
    return done


def audio(page, expression):
    return page.locator("audio").evaluate(f"audio => {expression}")


def point(page, share):
    box = page.locator("#roll").bounding_box()
    return box["x"] + 38 + share * (box["width"] - 38), box["y"] + 100


def written(page):
    """Return each text on the piano roll, with its leftmost place."""
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    entries = sorted(page.evaluate("written"), key=lambda entry: -entry["x"])
    return {entry["text"]: (entry["x"], entry["y"]) for entry in entries}


def listen(page, until):
    """Play until the clock shows a time, and return the pitches that sounded."""
    page.evaluate("heard.length = drummed.length = 0")
    page.click("#play")
    wait_until(lambda: page.inner_text("#clock") >= until)
    page.click("#play")
    expect(page.locator("#play")).to_have_text("Play")
    return set(page.evaluate("heard"))


def test_it_plays_seeks_slows_loops_and_downloads(page, heard_song, tmp_path):
    page.goto(heard_song)
    expect(page.locator("#legend")).to_have_text("17 notes")
    expect(page.locator("#clock")).to_have_text("0:00.0 / 0:06.0")
    page.mouse.click(*point(page, 0.55))
    expect(page.locator("#clock")).to_contain_text("0:03.3")
    assert listen(page, "0:04") >= {53, 57, 60}
    assert audio(page, "audio.currentTime") > 3.8

    page.select_option("#speed", "0.5")
    wait_until(lambda: audio(page, "audio.playbackRate") == 0.5)
    page.mouse.move(*point(page, 0.04))
    page.mouse.down()
    page.mouse.move(*point(page, 0.09))
    page.mouse.up()
    page.mouse.click(*point(page, 0.8), button="right")
    expect(page.locator("#loop")).to_be_checked()
    page.evaluate("heard.length = 0")
    page.click("#play")
    wait_until(lambda: page.evaluate("heard.length") >= 3)
    assert set(page.evaluate("heard")) == {60}
    page.keyboard.press("Escape")
    expect(page.locator("#loop")).not_to_be_checked()

    with page.expect_download() as download:
        page.click("#midi")
    download.value.save_as(tmp_path / download.value.suggested_filename)
    assert evaluate(PIECE_NOTES, tmp_path / "song.mid").note.f_measure == 1


def test_parts_have_colours_and_can_be_muted_or_played_alone(page, tmp_path):
    show(page, BAND, tmp_path)
    expect(page.locator("#legend span")).to_have_text(["voice", "guitar", "drums"])
    assert page.evaluate(f"shareOf('{GREEN}')") > page.evaluate(f"shareOf('{RED}')") > 0.01
    page.get_by_label("Mute guitar").click()
    assert listen(page, "0:01.2") == {73}
    assert len(set(page.evaluate("drummed"))) == 3
    page.get_by_label("Solo guitar").click()
    assert listen(page, "0:02") == {45, 52}  # both began earlier
    assert page.evaluate("drummed") == []
    assert page.evaluate(f"shareOf('{RED}')") == 0


def test_chords_and_bar_numbers_stand_above_the_roll_and_drums_beneath(page, tmp_path):
    show(page, BAND, tmp_path)
    texts = written(page)
    assert texts.keys() >= {"1", "2", "3", "4"}
    assert texts.keys().isdisjoint({"0", "5"})  # the music starts in the grid's second bar
    assert texts["F#m7/A"][0] == pytest.approx(texts["3"][0], abs=3)
    heights = [texts[text][1] for text in ("0:01", "1", "A", "C#5", "A2", "snare", "kick")]
    assert heights == sorted(heights)


def test_notes_are_named_under_the_pointer_and_once_zoomed_into(page, tmp_path):
    notes = [Note(0, 3, 61), Note(0, 3, 66), Note(9, 10, 21), Note(9, 10, 108)]
    show(page, Transcription.of_notes(notes), tmp_path)
    assert "D4" not in written(page)
    page.click("#zoom-in")
    texts = written(page)
    assert texts["C#4"][1] - texts["D4"][1] > 30

    show(page, BAND, tmp_path)
    box = page.locator("#roll").bounding_box()
    page.mouse.move(box["x"] + 400, box["y"] + written(page)["E3"][1])
    expect(page.locator("#tip")).to_have_text("E3 · guitar, string 4, fret 2")


def test_the_keyboard_seeks_and_loops_and_space_plays_after_a_click(page, tmp_path):
    show(page, BAND, tmp_path)
    for key in ("ArrowRight", "ArrowRight", "ArrowRight", "b", "ArrowLeft", "a", "End", "Home"):
        page.keyboard.press(key)
    expect(page.locator("#clock")).to_contain_text("0:02.0 /")
    page.click("#zoom-in")
    before = written(page)
    page.keyboard.press("Space")
    wait_until(lambda: page.evaluate("heard").count(73) >= 2)  # held, and so once each time round
    page.keyboard.press("Space")
    expect(page.locator("#clock")).to_contain_text("0:02.")
    assert written(page) == before

    page.keyboard.press("Tab")
    page.keyboard.press("Space")  # on All, which the keyboard reached
    assert "0:07" in written(page)
    expect(page.locator("#play")).to_have_text("Play")


def test_playing_again_returns_the_roll_to_the_start(page, tmp_path):
    show(page, Transcription.of_notes([Note(0, 1, 60), Note(59, 60, 62)]), tmp_path)
    for key in ("End", "ArrowLeft", "Space"):
        page.keyboard.press(key)
    expect(page.locator("#clock")).to_have_text("1:00.0 / 1:00.0")
    expect(page.locator("#play")).to_have_text("Play")
    assert "0:00" not in written(page)
    page.keyboard.press("Space")
    assert "0:00" in written(page)


def test_the_sound_follows_restored_controls_and_media_keys(page, heard_song):
    page.goto(heard_song)
    page.select_option("#speed", "0.75")
    page.fill("#fader", "0")
    page.check("#loop")
    page.goto("about:blank")
    page.go_back()
    expect(page.locator("#speed")).to_have_value("0.75")
    wait_until(lambda: audio(page, "audio.playbackRate") == 0.75)
    page.mouse.click(*point(page, 0.97))
    audio(page, "audio.play()")
    expect(page.locator("#clock")).to_contain_text("0:00.")
    expect(page.locator("#play")).to_have_text("Pause")
    audio(page, "audio.pause()")
    expect(page.locator("#play")).to_have_text("Play")


@pytest.mark.parametrize("gain", [0.05, 2])
def test_the_recording_and_the_notes_are_equally_loud(page, tmp_path, gain):
    notes = [Note(0.2, 0.8, 60), Note(0.2, 0.8, 64), Note(0.8, 1.3, 67)]
    music = transcribe(save(tmp_path / "a.wav", gain * play(notes, seconds=2.2)))
    energies = []
    for fader in ("0", "1"):  # each is as loud at its own end as in the middle
        show(page, music, tmp_path)
        page.fill("#fader", fader)
        page.click("#play")
        expect(page.locator("#clock")).to_have_text("0:02.2 / 0:02.2", timeout=30_000)
        energies.append(page.evaluate("energy"))
        assert audio(page, "audio.volume") == 1
    assert abs(10 * math.log10(energies[0] / energies[1])) < 2


def test_a_pinch_zooms_and_sets_no_loop(phone, tmp_path):
    show(phone, BAND, tmp_path)
    before, (_, y) = written(phone), point(phone, 0)
    screen = phone.context.new_cdp_session(phone)
    for kind, places in (
        ("touchStart", [180]),
        ("touchMove", [170]),
        ("touchStart", [170, 230]),
        ("touchMove", [140, 260]),
        ("touchEnd", []),
    ):
        fingers = [{"x": x, "y": y, "id": index} for index, x in enumerate(places)]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    after = written(phone)
    bar_px = before["2"][0] - before["1"][0]
    assert after["0:03"][0] - after["0:02"][0] == pytest.approx(bar_px, rel=0.05)
    expect(phone.locator("#loop")).not_to_be_checked()
    expect(phone.locator("#clock")).to_contain_text("0:00.0 /")


def test_a_folders_table_sorts_on_a_phone_and_names_stay_text(phone, piece, tmp_path):
    hostile = "<img src=x onerror=alert(1)> $title <!--<script>"
    for name, notes in ((hostile, PIECE_NOTES), ("b", [*PIECE_NOTES[:5], Note(1, 2, 40)])):
        save(tmp_path / f"{name}.wav", piece)
        save_table(tmp_path / f"{name}.csv", notes)
    assert report(phone, tmp_path, tmp_path).returncode == 0
    names = phone.locator("tbody td:first-child")
    expect(names).to_have_text([hostile, "b"])
    assert phone.locator("img").count() == 0
    assert phone.evaluate("document.documentElement.scrollWidth") == 390
    last, totals = names.last.bounding_box(), phone.locator("tfoot").bounding_box()
    assert last["width"] > 150
    assert last["y"] + last["height"] <= totals["y"] + 1
    phone.tap("th:has-text('Note F')")
    expect(names).to_have_text(["b", hostile])
    names.first.tap()
    expect(phone.locator("#legend span")).to_have_text(["5 hit", "1 missed", "12 extra"])
    expect(phone.locator("#roll")).to_be_in_viewport()


def test_a_report_counts_as_its_rows_do_and_plays_each_side(page, tmp_path):
    truth = [Note(0.1, 3, 60), Note(0.1, 3, 62), Note(0.1, 3, 64), Note(0.1, 3, 65)]
    guess = [Note(0.1, 3, 60), Note(0.1, 3, 74), Note(0.2, 3, 64), Note(0.1, 3, 40)]
    for name in ("Op.28 No.10", "Op.28 No.11"):
        save_table(tmp_path / "truth" / f"{name}.csv", truth)
        save_table(tmp_path / "guess" / f"{name}.csv", guess)
    report(page, tmp_path, tmp_path / "truth", tmp_path / "guess")
    legend = ["1 hit", "1 missed", "1 extra", "1 octave", "1 late"]
    expect(page.locator("#legend span")).to_have_text(legend)
    assert page.locator("tbody tr").first.inner_text().split("\t")[-5:] == list("11101")
    for side, pitches in {
        "estimate": {60, 74, 64, 40},
        "reference": {60, 62, 64, 65},
        "missed": {65},
        "extra": {40},
    }.items():
        page.select_option("#hear", side)
        page.mouse.click(*point(page, 0))
        assert listen(page, "0:00.4") == pitches
    for row in page.locator("tbody td:first-child").all():
        row.click()
        expect(page.locator("#midi")).to_have_attribute("download", f"{row.inner_text()}.mid")


def test_a_miss_stays_hollow_over_another_note(page, tmp_path):
    shares = []
    for truth in ([Note(0, 4, 60)], [Note(0, 4, 60), Note(0.5, 4, 60)]):
        evaluate(truth, [Note(0, 4, 60)]).save_report(tmp_path / "a.html", force=True)
        page.goto((tmp_path / "a.html").as_uri())
        shares.append(page.evaluate(f"shareOf('{BLUE}')"))
    assert 0.15 < shares[1] / shares[0] < 0.4


def test_a_report_names_what_it_could_not_score_or_play(page, piece, tmp_path):
    for name in ("broken sound", "fine", "unreadable"):
        save_table(tmp_path / "truth" / f"{name}.csv", PIECE_NOTES)
        save_table(tmp_path / "guess" / f"{name}.csv", PIECE_NOTES)
    save_table(tmp_path / "truth" / "alone.csv", PIECE_NOTES)
    save(tmp_path / "truth" / "fine.wav", piece)
    (tmp_path / "truth" / "broken sound.wav").write_text("no sound in here")
    (tmp_path / "guess" / "unreadable.csv").write_text("onset,offset,pitch\n2,1,60\n")
    report(page, tmp_path, tmp_path / "truth", tmp_path / "guess")
    expect(page.locator("#left-out")).to_contain_text("alone.csv")
    expect(page.locator("#left-out")).to_contain_text("unreadable.csv")
    expect(page.locator("#facts")).to_contain_text("could not be decoded")
    expect(page.locator("#fader")).to_be_disabled()
    page.click("td:has-text('fine')")
    expect(page.locator("#fader")).to_be_enabled()


def test_a_reference_of_chords_alone_is_left_out_of_the_notes_mean(page, tmp_path):
    for folder in ("truth", "guess"):
        save_table(tmp_path / folder / "b.csv", PIECE_NOTES)
    (tmp_path / "truth" / "a.chords.csv").write_text("onset,offset,label\n0,6,A:maj\n")
    BAND.save(tmp_path / "guess" / "a.json")
    report(page, tmp_path, tmp_path / "truth", tmp_path / "guess")
    expect(page.locator("#facts")).to_contain_text("Chords 0.750")
    expect(page.locator("#legend span")).to_have_text(["voice", "guitar", "drums"])
    expect(page.locator("tfoot td").nth(1)).to_have_text("1.000")


def test_a_report_of_an_excerpt_of_notes_shows_the_excerpt(page, piece, tmp_path):
    for folder in ("truth", "guess"):
        save_table(tmp_path / folder / "a.csv", PIECE_NOTES)
    save(tmp_path / "truth" / "a.wav", piece)
    report(page, tmp_path, tmp_path / "truth", tmp_path / "guess", "--start", 2, "--end", 4)
    expect(page.locator("#clock")).to_have_text("0:02.0 / 0:04.0")
    wait_until(lambda: audio(page, "audio.readyState"))
    assert audio(page, "audio.duration") == pytest.approx(2, abs=0.15)


def test_30000_notes_without_a_recording_are_drawn_and_played(page, tmp_path):
    notes = [Note(i / 10, i / 10 + 0.3, 40 + 7 * i % 50) for i in range(30_000)]
    show(page, Transcription.of_notes(notes, duration_s=3001), tmp_path)
    page.click("#zoom-all")
    page.click("#play")
    wait_until(lambda: page.evaluate("heard.length") >= 10)
    assert page.evaluate("heard")[:3] == [40, 47, 54]
    assert page.evaluate(f"shareOf('{BLUE}')") > 0.3
