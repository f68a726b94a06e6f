import os
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from ost_transcribe import evaluate
from ost_transcribe.batch.record import RECORD_NAME, Record, Standing
from ost_transcribe.batch.run import Batch
from tests.programs import assert_refused, run, start, wait_until
from tests.sounds import EXAMPLE, PIECE_NOTES, save, save_table

STORED = Path(__file__).parents[1] / "stored"


def tree(folder):
    return {
        p.relative_to(folder).as_posix(): p.read_bytes()
        for p in folder.rglob("[!.]*")
        if p.is_file()
    }


def counts(done):
    return done.stderr.splitlines()[-1].split(": ")[1].split(" failed")[0]


@pytest.fixture
def folder(tmp_path, piece):
    for name in ("a.wav", "deep/c.FLAC"):
        save(tmp_path / "in" / name, piece)
    return tmp_path / "in"


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    """A folder that takes a while, and what an undisturbed batch makes of it."""
    root = tmp_path_factory.mktemp("many")
    (root / "in").mkdir()
    for number in range(30):
        shutil.copy(EXAMPLE, root / "in" / f"{number:02}.flac")
    assert run("batch", root / "in", "-o", root / "out").returncode == 0
    return root / "in", tree(root / "out")


def test_an_unreadable_folder_costs_only_its_own_files(folder, tmp_path, monkeypatch):
    def scandir(path, listing=os.scandir):  # permissions would not stop root
        if Path(path).name == "deep":
            raise PermissionError(13, "Permission denied")
        return listing(path)

    monkeypatch.setattr(os, "scandir", scandir)
    with ThreadPoolExecutor(1) as workers:
        report = Batch(folder, tmp_path / "out").run(workers, slots=lambda: 1)
    assert (report.written, report.failures) == (1, [f"{folder / 'deep'}: permission denied"])


def test_it_mirrors_the_tree_and_lists_failures(folder, piece):
    for name in ("b.wav", "B.flac", ".hidden.wav", ".cache/d.wav", "out/old.wav"):
        save(folder / name, piece)
    (folder / "broken.mp3").write_text("not sound")
    (folder / "readme.txt").write_text("not audio")
    (folder / "deep" / "loop").symlink_to(folder)
    done = run("batch", folder, "-o", folder / "out")
    assert (done.returncode, counts(done)) == (1, "4 written, 0 up to date, 1")
    assert f"failed: {folder / 'broken.mp3'}: cannot be decoded" in done.stderr
    assert sorted(tree(folder / "out")) == [
        "B.flac.mid",
        "a.mid",
        "b.wav.mid",
        "deep/c.mid",
        "old.wav",
    ]
    for name in ("a", "b", "deep/c"):
        save_table(folder / f"{name}.notes.csv", PIECE_NOTES)
    scored = evaluate(folder, folder / "out")
    assert (sorted(scored.files), scored.note.f_measure) == (["a", "b.flac", "b.wav", "deep/c"], 1)

    (folder / "broken.mp3").unlink()
    assert run("batch", folder, "-o", folder / "out").returncode == 0


def test_a_rerun_does_only_what_is_missing_or_changed(folder, tmp_path, piece):
    out, dictionary = tmp_path / "out", tmp_path / "mine.json"
    shutil.copy(STORED / "dictionary-1.json", dictionary)

    def again(*options):
        return counts(run("batch", folder, "-o", out, "--dictionary", dictionary, *options))

    assert again() == "2 written, 0 up to date, 0"
    assert again("--jobs", 1) == "0 written, 2 up to date, 0"
    (out / "a.mid").unlink()
    assert again() == "1 written, 1 up to date, 0"
    save(folder / "a.wav", piece[:20_000])
    assert again() == "1 written, 1 up to date, 0"
    assert again("--program", 5) == "2 written, 0 up to date, 0"
    dictionary.write_text(dictionary.read_text().replace('"max_pitch": 96', '"max_pitch": 65'))
    assert again("--program", 5) == "2 written, 0 up to date, 0"


def test_edited_and_foreign_outputs_are_replaced_only_by_force(folder, tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    (out / "a.mid").write_text("ground truth")
    assert counts(run("batch", folder, "-o", out)) == "1 written, 0 up to date, 1"
    (out / "deep" / "c.mid").write_text("my corrections")
    assert counts(run("batch", folder, "-o", out)) == "0 written, 1 up to date, 1"
    assert counts(run("batch", folder, "-o", out, "--program", 5)) == "0 written, 0 up to date, 2"
    assert tree(out) == {"a.mid": b"ground truth", "deep/c.mid": b"my corrections"}
    assert counts(run("batch", folder, "-o", out, "--force")) == "2 written, 0 up to date, 0"


def test_playback_never_replaces_a_recording(folder):
    before = (folder / "a.wav").read_bytes()
    done = run("batch", folder, "-o", folder, "--format", "wav", "--force")
    assert "is an input" in done.stderr
    assert (folder / "a.wav").read_bytes() == before


def test_bad_folders_and_options_are_refused_at_once(folder, tmp_path):
    assert_refused(run("batch", tmp_path / "gone", "-o", tmp_path / "out"), "no such folder")
    assert_refused(run("batch", folder, "-o", folder / "a.wav"), "a.wav")
    assert_refused(run("batch", folder, "-o", tmp_path / "out", "--dictionary", "kazoo"), "kazoo")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_batch_resumes_and_leaves_no_workers(stop, many, tmp_path):
    folder, undisturbed = many
    with start("batch", folder, "-o", tmp_path) as process:
        wait_until(lambda: len(tree(tmp_path)) >= 3)
        workers = psutil.Process(process.pid).children()
        process.send_signal(stop)
        assert b"Traceback" not in process.communicate(timeout=60)[1]
    wait_until(lambda: all(not w.is_running() or w.status() == "zombie" for w in workers))
    done_before = len(tree(tmp_path))
    assert done_before < 30
    assert (
        counts(run("batch", folder, "-o", tmp_path))
        == f"{30 - done_before} written, {done_before} up to date, 0"
    )
    assert tree(tmp_path) == undisturbed


def test_a_dead_worker_costs_one_file_at_most(many, tmp_path):
    with start("batch", many[0], "-o", tmp_path, "--jobs", 2) as process:
        wait_until(lambda: len(tree(tmp_path)) >= 3)
        next(
            c for c in psutil.Process(process.pid).children() if "spawn_main" in str(c.cmdline())
        ).kill()
        deaths = process.communicate(timeout=90)[1].count(b"the worker process died")
    assert deaths <= 1
    assert (process.returncode, len(tree(tmp_path))) == (deaths, 30 - deaths)


def test_a_stored_record_still_opens_and_a_torn_line_is_passed_over(tmp_path):
    (tmp_path / RECORD_NAME).write_bytes(
        (STORED / "batch-record-1.jsonl").read_bytes() + b'\n{"vers'
    )
    (tmp_path / "a.mid").write_bytes(b"abc")
    Record(tmp_path).add("a.mid", "later", b"never written")
    assert Record(tmp_path).standing("a.mid", "first") is Standing.CURRENT
    assert Record(tmp_path).standing("a.mid", "later") is Standing.OUTDATED


@pytest.fixture
def cluster(tmp_path):
    """A scheduler and two workers on loopback. Yields the address and the workers."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address = f"tcp://127.0.0.1:{port}"

    def dask(*arguments):
        loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", *arguments, *loopback]
        return subprocess.Popen(command, stderr=subprocess.DEVNULL, cwd=tmp_path, env=os.environ)

    processes = [dask("scheduler", "--port", str(port))]
    processes += [dask("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(2)]
    try:
        from distributed import Client

        with Client(address, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_that_loses_a_worker_gives_the_local_result(cluster, many, tmp_path):
    (address, workers), (folder, undisturbed), out = cluster, many, tmp_path / "out"
    with start("batch", folder, "-o", out, "--scheduler", address) as process:
        wait_until(lambda: len(tree(out)) >= 8)
        listening = [
            c for c in psutil.Process(process.pid).net_connections() if c.status == "LISTEN"
        ]
        workers[0].kill()
        assert len(tree(out)) < 30
        process.communicate(timeout=90)
    assert (process.returncode, listening, tree(out)) == (0, [], undisturbed)
    assert counts(run("batch", folder, "-o", out)) == "0 written, 30 up to date, 0"

    (tmp_path / "bad").mkdir()
    (tmp_path / "bad" / "broken.wav").write_text("not sound")
    done = run("batch", tmp_path / "bad", "-o", out, "--scheduler", address)
    assert done.returncode == 1
    assert "broken.wav: cannot be decoded" in done.stderr


def test_an_unreachable_scheduler_is_named(folder, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        assert_refused(
            run("batch", folder, "-o", tmp_path / "out", "--scheduler", address), address
        )
