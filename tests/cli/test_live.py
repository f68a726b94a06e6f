import json
import math
import os
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest

from ost_transcribe import Note, Transcriber, evaluate
from ost_transcribe.live.session import Session
from ost_transcribe.live.sources import Capture, Source
from tests.programs import assert_refused, required_program, run, start, wait_until
from tests.sounds import PIECE_NOTES, RATE, play

PIPED = ("live", "--stdin", "--rate", RATE)


def raw(samples):
    return (samples * 32767).astype("<i2").tobytes()


def paired(lines):
    """Return the notes of the events, and check that each start has exactly one end."""
    sounding, notes = {}, []
    for event in map(json.loads, lines):
        assert list(event) == ["event", "time", "pitch", "velocity"]
        if event["event"] == "on":
            assert event["pitch"] not in sounding
            sounding[event["pitch"]] = event["time"]
        else:
            notes.append(Note(sounding.pop(event["pitch"]), event["time"], event["pitch"]))
    assert not sounding
    return notes


def test_piped_sound_gives_events_and_a_take(tmp_path):
    sound = raw(play(PIECE_NOTES, rate=44_100)) + b"\0"
    done = run("live", "--stdin", "--rate", 44_100, "-o", tmp_path / "take.mid", stdin=sound)
    assert done.returncode == 0
    assert evaluate(PIECE_NOTES, paired(done.stdout.splitlines())).note.f_measure > 0.94
    assert evaluate(PIECE_NOTES, tmp_path / "take.mid").note.f_measure > 0.94


def test_a_note_is_known_within_185_ms_of_sound(piece):
    transcriber, known_s = Transcriber(live=True), []
    for end in range(80, len(piece), 80):
        events = transcriber.push(piece[end - 80 : end])
        known_s += [(event.pitch, end / RATE) for event in events if event.on]
    for note in PIECE_NOTES:
        assert any(pitch == note.pitch and 0 < s - note.onset_s < 0.185 for pitch, s in known_s)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_held_note_and_saves_the_take(stop, tmp_path):
    with start(*PIPED, "-o", tmp_path / "take.csv") as process:
        process.stdin.write(raw(play([Note(0.2, 3, 60)], seconds=1)))
        process.stdin.flush()
        first = process.stdout.readline()
        process.send_signal(stop)
        assert process.wait(timeout=60) == 0
        (note,) = paired([first, *process.stdout])
    assert evaluate([note], tmp_path / "take.csv").note_with_offset.f_measure == 1


def test_a_closed_pipe_still_saves_the_take(piece, tmp_path):
    with start(*PIPED, "-o", tmp_path / "take.csv") as process:
        process.stdout.close()
        _, errors = process.communicate(raw(piece), timeout=60)
    assert (process.returncode, len(errors.splitlines())) == (0, 1)
    assert evaluate(PIECE_NOTES[:1], tmp_path / "take.csv").note.recall == 1


def test_bad_arguments_are_refused_before_listening(tmp_path):
    (tmp_path / "take.mid").write_text("last week's")
    assert_refused(run(*PIPED, "-o", tmp_path / "take.mid"), "already exists")
    assert_refused(run("live", "--stdin"), "needs --rate")
    assert_refused(run("live", "--stdin", "--rate", 0), "sample rate")


def captured(piece, clock_s, *, lost=range(0), flagged=False):
    """Return the take and the warnings, from a driver whose clock is a function of true time."""
    source, warnings, transcriber = Source(RATE), [], Transcriber(live=True)
    capture = Capture(source)
    for first in range(0, len(piece), 400):
        if first not in lost:
            clock = SimpleNamespace(inputBufferAdcTime=5 + clock_s(first / RATE))
            status = SimpleNamespace(input_overflow=flagged and first == lost.stop)
            capture(piece[first : first + 400, None], 400, clock, status)
    source.queue.put(None)
    session = Session(transcriber, [], warnings.append)
    session.run(source)
    session.wait_for_listeners()
    return transcriber.finish(), warnings


@pytest.mark.parametrize("flagged", [True, False])
def test_an_overrun_is_reported_and_later_times_stay_right(flagged, piece):
    take, warnings = captured(piece, lambda s: s, lost=range(RATE, 2 * RATE), flagged=flagged)
    assert warnings == ["overrun at 1.0 s: 1.00 s of sound were lost"]
    assert evaluate(PIECE_NOTES, take, start=2.39, onset_tolerance=0.02).note.recall == 1


@pytest.mark.parametrize(
    "clock_s",
    [lambda s: 1.01 * s, lambda s: math.ceil(10 * s) / 10, lambda s: 3 if 1 < s < 3 else s],
    ids=["drifting", "in bursts", "catching up after a stall"],
)
def test_an_uneven_clock_is_no_overrun(clock_s, piece):
    assert captured(piece, clock_s)[1] == []


@pytest.mark.skipif(sys.platform != "linux", reason="sets the size of a pipe")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGHUP])
def test_a_reader_that_has_stopped_costs_neither_the_signal_nor_the_take(stop, piece, tmp_path):
    import fcntl

    unread, full = os.pipe()
    os.write(full, bytes(fcntl.fcntl(full, fcntl.F_SETPIPE_SZ, 4096)))
    with start(*PIPED, "-o", tmp_path / "take.csv", stdout=full, stderr=full) as process:
        # More than the queue holds, so that the write returns only after the piece was heard.
        process.stdin.write(raw(piece) + bytes(500 * 16_384 + 200_000))
        process.send_signal(stop)
        assert process.wait(timeout=60) == 0
    os.close(unread)
    os.close(full)
    assert evaluate(PIECE_NOTES, tmp_path / "take.csv").note.f_measure > 0.94


@pytest.mark.parametrize("arguments", [PIPED, ("-", "-o", "out.mid")])
def test_a_closed_standard_input_is_refused(arguments, tmp_path):
    done = run(*arguments, cwd=tmp_path, preexec_fn=lambda: os.close(0))
    assert_refused(done, "standard input is closed")


def test_notes_reach_the_midi_port(piece, tmp_path):
    backend = """
from mido.ports import BaseOutput
def get_devices(**_):
    return [{"name": "Test Synth", "is_input": False, "is_output": True}]
class Output(BaseOutput):
    def _send(self, message):
        with open("sent.txt", "a") as file:
            print(message.type, message.note, file=file)
"""
    (tmp_path / "recorder.py").write_text(backend)
    options = {"cwd": tmp_path, "env": os.environ | {"MIDO_BACKEND": "recorder"}}
    assert_refused(run(*PIPED, "--midi-out", "organ", **options), "'Test Synth'")
    done = run(*PIPED, "--midi-out", "synth", stdin=raw(piece), **options)
    printed = [f"note_{e['event']} {e['pitch']}" for e in map(json.loads, done.stdout.splitlines())]
    assert len(printed) >= 2 * len(PIECE_NOTES)
    assert (tmp_path / "sent.txt").read_text().splitlines() == printed


@pytest.fixture
def sound_server(tmp_path_factory):
    """A private PulseAudio whose default microphone hears whatever is played to it."""
    home = tmp_path_factory.mktemp("pulse")
    environment = os.environ | {
        "HOME": str(home),
        "XDG_RUNTIME_DIR": str(home),
        "PULSE_SERVER": f"unix:{home}/s",
    }
    (home / ".asoundrc").write_text("pcm.loop { type pulse }")
    modules = [
        "module-null-sink norewinds=1",
        f"module-native-protocol-unix auth-anonymous=1 socket={home}/s",
    ]
    command = [
        required_program("pulseaudio"),
        "-n",
        "--exit-idle-time=-1",
        *(f"-L{m}" for m in modules),
    ]
    with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as server:
        try:
            wait_until((home / "s").exists)
            yield server, environment
        finally:
            server.kill()


def test_a_microphone_is_heard_and_losing_it_saves_the_take(sound_server, song, tmp_path):
    server, environment = sound_server
    assert " loop (" in run("live", "--list-devices", env=environment).stdout
    assert_refused(run("live", "--device", "no such thing", env=environment), "--list-devices")
    with start(
        "live", "--device", "loop", "-o", tmp_path / "take.json", env=environment
    ) as process:
        recording = ["pactl", "list", "short", "source-outputs"]
        wait_until(lambda: subprocess.check_output(recording, env=environment))
        subprocess.run(["paplay", song], env=environment, check=True)
        server.kill()
        events, errors = process.communicate(timeout=60)
    assert process.returncode == 1
    assert b"stopped delivering" in errors.splitlines()[-1]
    assert len(paired(events.splitlines())) >= 12
    heard = {note["pitch"] for note in json.loads((tmp_path / "take.json").read_text())["notes"]}
    assert heard >= {60, 62, 64, 67, 69}
