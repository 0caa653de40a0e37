"""A real Dask scheduler and two worker processes, on loopback."""

import os
import re
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path

import pytest

import parsuite
from parsuite.runtime import dask_cluster
from tests.experiment.test_studies import TREEBANK, study_in

distributed = pytest.importorskip("distributed")

STUDY = """
seeds = [0, 1]
sources.tiny = "tiny.conllu"
targets.mixed = { unlabelled = "sample:raw", test = "sample:test" }
methods.plain = { epochs = 2 }
methods.weighted = { epochs = 2, weights = "ppl" }
"""


@pytest.fixture(scope="module")
def cluster(model, tmp_path_factory):
    """`model` has compiled the kernels, so that the workers need not."""
    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "protocol": "tcp",
        "scheduler_kwargs": {"dashboard": False},
    }
    with distributed.LocalCluster(n_workers=0, **options) as scheduler, distributed.Client(scheduler) as client:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address]
        command += ["--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", "--no-dashboard"]
        quiet = {"stderr": subprocess.DEVNULL, "cwd": tmp_path_factory.mktemp("workers")}
        workers = {name: subprocess.Popen([*command, "--name", name], **quiet) for name in ("one", "two")}
        try:
            client.wait_for_workers(2, timeout=120)
            yield scheduler.scheduler_address, client, workers
        finally:
            for worker in workers.values():
                worker.kill()
                worker.wait()


def tasks_done(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


@pytest.mark.slow
def test_parsing_many_files_gives_the_same_as_on_one_machine(cluster, cli, model_file):
    address, client, _ = cluster
    command, before = (
        ["parse", model_file, "sample:test", "sample:raw", "sample:dev", "--confidence"],
        tasks_done(client),
    )
    assert cli(*command, "--scheduler", address) == cli(*command)
    assert tasks_done(client) >= before + 3


@pytest.mark.slow
def test_workers_that_are_short_of_memory_end_a_parse_with_a_message(cluster, cli, model_file, monkeypatch):
    def pause(paused, dask_worker):
        dask_worker.memory_manager.memory_pause_fraction = 1e-9 if paused else 0.8

    address, client, _ = cluster
    monkeypatch.setattr(dask_cluster, "_PATIENCE_SECONDS", 1)
    client.run(pause, True)
    try:
        while set(client.run(dask_cluster._state_of_worker).values()) != {"paused"}:
            time.sleep(0.05)
        run = cli("parse", model_file, "sample:test", "--scheduler", address)
    finally:
        client.run(pause, False)
    assert (run.code, "--memory-limit" in run.err) == (1, True)


@pytest.mark.slow
def test_workers_that_keep_dying_end_a_parse_with_a_message(cluster, cli, model_file, monkeypatch):
    def killed(*_):
        future = Future()
        future.set_exception(distributed.KilledWorker("parse", None, 3))
        return future

    monkeypatch.setattr(dask_cluster.Cluster, "submit", killed)
    run = cli("parse", model_file, "sample:test", "--scheduler", cluster[0])
    assert (run.code, "for lack of memory" in run.err) == (1, True)


@pytest.mark.slow
def test_tri_training_gives_the_same_model(cluster, tmp_path):
    address, client, _ = cluster
    options, before = (
        {"target": "sample:raw", "diversity": "bootstrap", "unit": "word", "epochs": 1},
        tasks_done(client),
    )
    parsuite.tri_train(TREEBANK, **options, scheduler=address).save(tmp_path / "there")
    parsuite.tri_train(TREEBANK, **options).save(tmp_path / "here")
    assert (tmp_path / "there").read_bytes() == (tmp_path / "here").read_bytes()
    assert tasks_done(client) >= before + 3


@pytest.mark.slow
def test_a_study_survives_a_killed_worker_and_equals_the_local_one(cluster, tmp_path):
    address, client, workers = cluster
    victim = next(place for place, each in client.scheduler_info()["workers"].items() if each["name"] == "one")
    over = threading.Event()

    def kill_in_mid_job():
        while not over.is_set() and not (client.processing()[victim] and len(list(tmp_path.glob("there/jobs/*"))) > 1):
            time.sleep(0.01)
        if not over.is_set():
            workers["one"].kill()

    (killer := threading.Thread(target=kill_in_mid_job)).start()
    try:
        there = parsuite.run_study(study_in(tmp_path, STUDY), tmp_path / "there", scheduler=address)
    finally:
        over.set()
        killer.join()
    assert (workers["one"].poll() is not None, there.failed) == (True, [])
    parsuite.run_study(tmp_path / "study.toml", tmp_path / "here", jobs=1)
    files = [path.relative_to(tmp_path / "here") for path in (tmp_path / "here").rglob("*.*")]
    assert len(files) > 20
    for file in files:
        if file.name not in ("job.json", "results.json"):  # these hold times
            assert (tmp_path / "there" / file).read_bytes() == (tmp_path / "here" / file).read_bytes(), file


def test_a_mistaken_address_is_explained(cli, model_file):
    run = cli("parse", model_file, "sample:test", "--scheduler", "scheduler.json")
    assert (run.code, run.out) == (2, "")
    assert "tcp://HOST:8786" in run.err


@pytest.mark.slow
def test_the_script_for_slurm_runs(model, write, tmp_path):
    """Here `srun` starts one task on this machine. Left alone, the scheduler would serve HTTP on all addresses."""
    script = re.search(r"(?s)```bash\n(.*?)```", (Path(__file__).parents[2] / "docs/studies.md").read_text("utf-8"))[1]
    write('#!/bin/sh\nexec "$@" --host 127.0.0.1 --no-nanny\n', "srun").chmod(0o755)
    write('sources.a = "sample:dev"\ntargets.b.test = "sample:test"\nmethods.c.epochs = 1\n', "study.toml")
    script = "HOSTNAME=127.0.0.1\n" + script.replace("--port 0", "--port 0 --dashboard-address 127.0.0.1:0")
    path = os.pathsep.join([str(tmp_path), str(Path(sys.executable).parent), os.environ["PATH"]])
    options = {"cwd": tmp_path, "env": os.environ | {"PATH": path}, "start_new_session": True}
    job = subprocess.Popen(["bash", "-c", script], **options)
    try:
        assert job.wait(timeout=180) == 0
    finally:  # as SLURM would: a worker may outlive its scheduler
        with suppress(ProcessLookupError):
            os.killpg(job.pid, signal.SIGKILL)
    assert parsuite.load_study(tmp_path / "study").problems[0].mean("c", "las") > 40
