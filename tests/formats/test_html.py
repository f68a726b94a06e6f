"""The report, in a real browser."""

import pytest
from playwright.sync_api import expect, sync_playwright

from ost_transcribe import Note, Transcription, evaluate, transcribe
from tests.programs import required_program, run, wait_until
from tests.sounds import PIECE_NOTES, save, save_table

# The share of the piano roll that is drawn in a colour, and not in greys.
COLOURED = """() => {
  const roll = document.getElementById("roll");
  const { data } = roll.getContext("2d").getImageData(0, 0, roll.width, roll.height);
  const coloured = data.filter((red, i) => i % 4 === 0 && Math.abs(red - data[i + 2]) > 60);
  return coloured.length / (data.length / 4);
}"""
# Records the pitch of each note that the page's synthesiser starts.
LISTENER = """window.heard = [];
const start = OscillatorNode.prototype.start;
OscillatorNode.prototype.start = function (when) {
  heard.push(Math.round(69 + 12 * Math.log2(this.frequency.value / 440)));
  start.call(this, when);
};"""


@pytest.fixture(scope="module")
def browser():
    program = required_program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """An offline page. The test fails if it raises an error or asks for anything outside."""
    page, problems = browser.new_context(offline=True).new_page(), []
    page.add_init_script(LISTENER)
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on(
        "request", lambda request: request.url.startswith("http") and problems.append(request.url)
    )
    yield page
    page.context.close()
    assert problems == []


def audio(page, expression):
    return page.locator("audio").evaluate(f"audio => {expression}")


def point(page, share):
    box = page.locator("#roll").bounding_box()
    return box["x"] + 38 + share * (box["width"] - 38), box["y"] + 100


def test_it_plays_seeks_fades_slows_loops_and_downloads(page, song, tmp_path):
    transcribe(song).save(tmp_path / "a.html")
    page.goto((tmp_path / "a.html").as_uri())
    expect(page.locator("#legend")).to_have_text("17 notes")
    expect(page.locator("#clock")).to_have_text("0:00.0 / 0:06.0")
    whole = page.evaluate(COLOURED)
    assert 0.01 < whole < 0.2

    page.mouse.click(*point(page, 0.55))
    expect(page.locator("#clock")).to_contain_text("0:03.3")
    page.click("#play")
    wait_until(lambda: page.inner_text("#clock") > "0:04")
    page.click("#play")
    assert audio(page, "audio.currentTime") > 3.8
    assert sorted(page.evaluate("heard")[:3]) == [53, 57, 60]

    page.fill("#fader", "1")
    page.select_option("#speed", "0.5")
    assert audio(page, "[audio.volume, audio.playbackRate]") == [0, 0.5]

    page.mouse.move(*point(page, 0.04))
    page.mouse.down()
    page.mouse.move(*point(page, 0.09))
    page.mouse.up()
    expect(page.locator("#loop")).to_be_checked()
    page.evaluate("heard.length = 0")
    page.click("#play")
    wait_until(lambda: page.evaluate("heard.length") >= 3)
    expect(page.locator("#play")).to_have_text("Pause")
    assert set(page.evaluate("heard")) == {60}

    page.click("#play")
    page.click("#zoom-in")
    expect(page.locator("#play")).to_have_text("Play")
    wait_until(lambda: page.evaluate(COLOURED) != whole)  # it is drawn on the next frame
    with page.expect_download() as download:
        page.click("#midi")
    download.value.save_as(tmp_path / download.value.suggested_filename)
    assert evaluate(PIECE_NOTES, tmp_path / "song.mid").note.f_measure == 1


def test_a_folders_table_sorts_and_names_stay_text(page, piece, tmp_path):
    hostile = "<img src=x onerror=alert(1)> $title <!--<script>"
    for name, notes in ((hostile, PIECE_NOTES), ("b", [*PIECE_NOTES[:5], Note(1, 2, 40)])):
        save(tmp_path / f"{name}.wav", piece)
        save_table(tmp_path / f"{name}.csv", notes)
    assert run("evaluate", tmp_path, "--report", tmp_path / "a.html").returncode == 0
    page.goto((tmp_path / "a.html").as_uri())
    names = page.locator("tbody td:first-child")
    expect(names).to_have_text([hostile, "b"])
    assert page.locator("img").count() == 0
    page.click("th:has-text('Note F')")
    expect(names).to_have_text(["b", hostile])
    names.first.click()
    expect(page.locator("#legend span")).to_have_text(["5 hit", "1 missed", "12 extra"])


def test_30000_notes_without_a_recording_are_drawn_and_played(page, tmp_path):
    notes = [Note(i / 10, i / 10 + 0.3, 40 + 7 * i % 50) for i in range(30_000)]
    Transcription.of_notes(notes, duration_s=3001).save(tmp_path / "a.html")
    page.goto((tmp_path / "a.html").as_uri())
    page.click("#zoom-all")
    page.click("#play")
    wait_until(lambda: page.evaluate("heard.length") >= 10)
    assert page.evaluate("heard")[:3] == [40, 47, 54]
    wait_until(lambda: page.evaluate(COLOURED) > 0.3)
