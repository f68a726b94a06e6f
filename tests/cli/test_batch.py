import os
import resource
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from ost_transcribe import evaluate
from ost_transcribe.batch.record import RECORD_NAME
from ost_transcribe.batch.run import Batch
from ost_transcribe.system.processors import cgroup_quotas
from tests.programs import assert_refused, run, start, wait_until
from tests.sounds import EXAMPLE, PIECE_NOTES, RATE, save, save_table

STORED = Path(__file__).parents[1] / "stored"
STORED_RECORDING_BYTES = 195_676


def tree(folder):
    return {
        p.relative_to(folder).as_posix(): p.read_bytes()
        for p in folder.rglob("[!.]*")
        if p.is_file()
    }


def batch(folder, output, **options):
    with ThreadPoolExecutor(1) as workers:
        return Batch(folder, output, **options).run(workers, slots=lambda: 1)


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
    report = batch(folder, tmp_path / "out")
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
    # A shell's background job, as these tests may be, passes on an ignored Ctrl-C.
    heed = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with start("batch", folder, "-o", tmp_path, **heed) as process:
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


def test_a_dead_workers_file_is_tried_again(many, tmp_path):
    with start("batch", many[0], "-o", tmp_path, "--jobs", 2) as process:
        wait_until(lambda: len(tree(tmp_path)) >= 3)
        process.send_signal(signal.SIGSTOP)
        second = run("batch", many[0], "-o", tmp_path, "--force")
        workers = psutil.Process(process.pid).children()
        next(worker for worker in workers if "spawn_main" in str(worker.cmdline())).kill()
        process.send_signal(signal.SIGCONT)
        process.communicate(timeout=90)
    assert_refused(second, "another batch is running")
    assert (process.returncode, tree(tmp_path)) == (0, many[1])


def test_a_file_that_kills_its_worker_fails_alone(folder, tmp_path):
    class SharedWorker(Executor):
        """Like Dask's, its death fails every task that it holds."""

        def __init__(self):
            self.held = []

        def submit(self, work, *arguments):
            self.held.append((future := Future(), work, arguments))
            return future

        def finish(self, *_):
            held, self.held = self.held, []
            dies = any(arguments[0].name == "a.wav" for _, _, arguments in held)
            for future, work, arguments in held:
                future.set_exception(BrokenExecutor()) if dies else future.set_result(
                    work(*arguments)
                )

    worker = SharedWorker()
    report = Batch(folder, tmp_path / "out").run(worker, slots=lambda: 2, progress=worker.finish)
    assert report.failures == [f"{folder / 'a.wav'}: the worker process died"]
    assert list(tree(tmp_path / "out")) == ["deep/c.mid"]


def test_a_worker_with_other_models_does_no_work(folder, tmp_path, monkeypatch):
    monkeypatch.setattr("ost_transcribe.batch.task.program_digest", lambda: "another")
    report = batch(folder, tmp_path / "out")
    assert (report.written, report.failed) == (0, 2)
    assert "another version" in report.failures[0]


def test_another_recordings_output_is_in_the_way(tmp_path, piece):
    out = tmp_path / "out"
    for name, samples in (("A", piece), ("B", piece[::-1])):
        os.utime(save(tmp_path / name / "take.wav", samples), (1e9, 1e9))
    batch(tmp_path / "A", out)
    notes_of_a = tree(out)
    for _ in range(2):
        (failure,) = batch(tmp_path / "B", out).failures
        assert "holds the notes of another recording" in failure
        shutil.rmtree(tmp_path / "A", ignore_errors=True)
    assert tree(out) == notes_of_a
    assert batch(tmp_path / "B", out, force=True).written == 1
    assert batch(tmp_path / "B", out).up_to_date == 1


def test_a_moved_folder_resumes_and_its_changes_are_followed(folder, tmp_path, piece):
    out = tmp_path / "out"
    batch(folder, out)
    moved = folder.rename(tmp_path / "moved")
    save(moved / "a.wav", piece[:20_000])
    report = batch(moved, out)
    assert (report.written, report.up_to_date, report.failures) == (1, 1, [])
    for name in ("a.wav", "deep/c.FLAC"):
        save(moved / name, piece[:30_000])
    assert batch(moved, out).written == 2


def test_several_formats_are_written_and_one_in_the_way_costs_no_other(folder, tmp_path):
    (out := tmp_path / "out").mkdir()
    (out / "a.mid").write_text("mine")
    done = run("batch", folder, "-o", out, "--format", "mid", "--format", "csv")
    assert counts(done) == "1 written, 0 up to date, 1"
    assert sorted(tree(out)) == ["a.csv", "a.mid", "deep/c.csv", "deep/c.mid"]


def test_playback_beside_the_recordings_is_not_transcribed_in_turn(tmp_path, piece):
    save(tmp_path / "a.flac", piece)
    assert batch(tmp_path, tmp_path, suffixes=[".wav"]).written == 1
    report = batch(tmp_path, tmp_path, suffixes=[".wav"])
    assert (report.recordings, report.up_to_date) == (1, 1)
    assert sorted(tree(tmp_path)) == ["a.flac", "a.wav"]


def test_links_to_themselves_and_pipes_fail_alone(folder, tmp_path):
    (folder / "loop.wav").symlink_to("loop.wav")
    os.mkfifo(folder / "pipe.wav")
    report = batch(folder, tmp_path / "out")
    assert (report.written, report.failed) == (2, 2)


def test_more_jobs_than_descriptors_allow_still_work(folder, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (48, 48))

    done = run("batch", folder, "-o", tmp_path / "out", "--jobs", 192, preexec_fn=limit)
    assert counts(done) == "2 written, 0 up to date, 0"


@pytest.mark.parametrize(
    ("membership", "files", "quotas"),
    [
        ("0::/a/b", {"a/b/cpu.max": "max 100000", "a/cpu.max": "150000 100000"}, [1.5]),
        ("0::/", {"cpu.max": "200000 100000"}, [2]),
        ("3:cpu:/docker/x", {"cpu/cpu.cfs_quota_us": "50", "cpu/cpu.cfs_period_us": "100"}, [0.5]),
        ("3:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100"}, []),
    ],
)
def test_a_containers_quota_is_found(membership, files, quotas, tmp_path):
    for name, text in {"membership": membership, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert list(cgroup_quotas(tmp_path, tmp_path / "membership")) == quotas


def test_a_record_of_version_1_resumes_for_its_own_recording_only(tmp_path, piece):
    out = tmp_path / "out"
    for name in ("out", "ours"):
        (tmp_path / name).mkdir()
    (out / RECORD_NAME).write_bytes((STORED / "batch-record-1.jsonl").read_bytes() + b'\n{"vers')
    shutil.copy(STORED / "batch-output-1.mid", out / "a.mid")
    save(tmp_path / "theirs" / "a.flac", piece)
    assert "another recording" in batch(tmp_path / "theirs", out).failures[0]

    # The record knows its recording by name, size and time.
    sound = save(tmp_path / "ours" / "a.flac", piece[:RATE])
    os.truncate(sound, STORED_RECORDING_BYTES)
    os.utime(sound, (1_700_000_000, 1_700_000_000))
    assert batch(tmp_path / "ours", out, program=5).written == 1
    assert batch(tmp_path / "ours", out, program=5).up_to_date == 1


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

    (newer := tmp_path / "bad" / "ost_transcribe-99.dist-info").mkdir()
    (newer / "METADATA").write_text("Name: ost-transcribe\nVersion: 99\n")
    done = run("batch", folder, "-o", out, "--scheduler", address, cwd=newer.parent)
    assert_refused(done, "of ost-transcribe, not 99")


def test_an_unreachable_scheduler_is_named(folder, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        assert_refused(
            run("batch", folder, "-o", tmp_path / "out", "--scheduler", address), address
        )
