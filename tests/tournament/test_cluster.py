import logging
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from importlib.metadata import version

import psutil
import pytest

from arena.errors import ArenaError, InputError
from arena.execution.dask.service import CpuShare, cores_of
from arena.execution.local import available_cores
from tests.conftest import ARENA
from tests.processes import (
    UNRULY,
    play,
    played,
    records,
    running,
    timeless,
    unruly_entry,
    wait_until,
    write_tournament,
)
from tests.tournament.clusters import Cluster

cluster_test = pytest.mark.cluster
BOT = "from arena_bots.greedy import Greedy\nclass Mine(Greedy): pass\n"
ENGINE = (UNRULY / "engine.py").read_text()


@pytest.fixture
def no_cluster(tmp_path, monkeypatch):
    with closing(Cluster(tmp_path / "dask")) as cluster:
        monkeypatch.setenv("PYTHONPATH", str(cluster.folder))
        yield cluster
        wait_until(lambda: not cluster.arena_processes(), 10)
        assert cluster.strays.read_text() == ""


@pytest.fixture
def cluster(no_cluster):
    no_cluster.start_scheduler()
    return no_cluster


class Gate:
    """A bot that tells where it plays. After its first `free` matches in a process, it waits in
    mid-match, deaf to signals, until the gate is opened."""

    def __init__(self, folder, free=0):
        self._folder = folder / "gate"
        self._folder.mkdir()
        how = f"""
print(site := os.environ.get('SITE'))
sys.matches = getattr(sys, 'matches', 0) + 1
if sys.matches > {free}:
    for s in (1, 2, 15): signal.signal(s, signal.SIG_IGN)
    open(f'{self._folder}/{{site}}.{{os.getpid()}}', 'w').close()
    while not os.path.exists('{self._folder}/open'): time.sleep(0.02)
"""
        self.keys = {"bots": ["greedy", unruly_entry("gated", how)], "time": "10min"}
        self.keys["openings"] = "none"

    def waiting(self):
        return sorted(path.stem for path in self._folder.glob("*.*"))

    def open(self):
        (self._folder / "open").touch()


@contextmanager
def run_on(address, folder, *options):
    with running(folder, "run", "cup.yaml", "--cluster", address, *options) as process:
        yield process
        wait_until(lambda: not process.family(), 10)


def finish(process, status=0):
    said = process.stderr.read()
    assert process.wait(120) == status, said
    assert "Traceback" not in said
    return said


def await_line(process, text):
    seen = []
    for line in process.stderr:
        if text in line:
            return line
        seen.append(line)
    pytest.fail(f"it ended without saying {text!r}:\n{''.join(seen)}")


def sites(folder):
    """Where each pair was played, which must be one place."""
    found = {}
    for record in records(folder / "results/cup"):
        (site,) = "".join(record.output.values()).split()
        assert found.setdefault(record.pair, site) == site
    return found


def assert_same_as_local(folder):
    assert timeless(folder / "results/cup") == timeless(play(folder, out="local").folder)


@cluster_test
def test_a_swiss_has_the_records_of_a_local_run_in_few_tasks(cluster, arena, tmp_path):
    from distributed import Client

    cluster.add_worker("one", threads=2, nanny=True)
    flaky = unruly_entry("flaky", "assert self.rng.random() < 0.97")
    bots = ["random", "greedy", "mcts(iterations=5)", flaky]
    bots.append({"name": "served", "command": [*ARENA, "engine", "random"]})
    write_tournament(tmp_path, bots=bots, format="swiss", rounds=2, matches_per_pairing=100)
    assert "400 of 400" in arena("run", "cup.yaml", "--cluster", cluster.address).stderr
    assert cluster.arena_processes() == []
    assert_same_as_local(tmp_path)
    with Client(cluster.address, set_as_default=False) as client:
        assert 0 < client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks) < 150


@cluster_test
def test_a_local_cluster_listens_on_loopback_and_ends_with_the_run(no_cluster, tmp_path):
    gate = Gate(tmp_path)
    write_tournament(tmp_path, **gate.keys, rounds=4)
    with run_on("local", tmp_path) as process:
        wait_until(gate.waiting)
        pids = {member.pid for member in process.family()}  # some may end while we look
        sockets = [each for each in psutil.net_connections() if each.pid in pids]
        assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
        gate.open()
        finish(process)
    assert_same_as_local(tmp_path)


@cluster_test
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_worker_is_killed_in_mid_match_and_another_joins_late(cluster, tmp_path, number):
    gate = Gate(tmp_path, free=3)  # so it dies between the two matches of a pair
    write_tournament(tmp_path, **gate.keys, rounds=6)
    doomed = cluster.add_worker("doomed")
    with run_on(cluster.address, tmp_path) as process:
        wait_until(lambda: gate.waiting() and played(tmp_path / "results/cup") == 2)
        doomed.send_signal(number)
        assert "(doomed) was lost" in await_line(process, "match 3 is played again")
        wait_until(lambda: not cluster.arena_processes(), 10)
        gate.open()
        cluster.add_worker("late")
        assert "12 of 12 matches, 0 forfeits" in finish(process)
    assert sites(tmp_path) == {1: "doomed"} | dict.fromkeys(range(2, 7), "late")
    assert_same_as_local(tmp_path)


@cluster_test
def test_a_worker_that_its_nanny_restarts_at_the_same_address_is_checked_anew(cluster, tmp_path):
    gate = Gate(tmp_path)
    write_tournament(tmp_path, **gate.keys, rounds=2)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    nanny = psutil.Process(cluster.add_worker("one", "--worker-port", port, nanny=True).pid)
    with run_on(cluster.address, tmp_path) as process:
        wait_until(gate.waiting)
        (worker,) = (child for child in nanny.children() if child.children())
        worker.kill()
        await_line(process, "match 1 is played again")
        gate.open()
        assert "4 of 4 matches, 0 forfeits" in finish(process)
    assert sites(tmp_path) == {1: "one", 2: "one"}


@cluster_test
def test_a_late_worker_adds_its_cores_but_a_machine_is_never_overfull(cluster, tmp_path):
    gate, cores = Gate(tmp_path), available_cores()
    write_tournament(tmp_path, **gate.keys, rounds=4 * cores)
    cluster.add_worker("early")
    with run_on(cluster.address, tmp_path) as process:
        wait_until(gate.waiting)
        cluster.add_worker("late", threads=cores + 2)
        wait_until(lambda: len(gate.waiting()) >= cores)
        time.sleep(3)
        assert gate.waiting() == ["early"] + ["late"] * (cores - 1)
        gate.open()
        finish(process)
    assert len(sites(tmp_path)) == 4 * cores


@cluster_test
def test_files_travel_to_a_worker_that_cannot_see_them(cluster, tmp_path):
    files = {
        "single.py": BOT,
        "needy.py": "import helper\n" + BOT,
        "helper.py": "",
        "folder/bot.py": "open('data/book.pgn').close()\n" + BOT,
        "folder/data/book.pgn": "1",
        "folder/engine.txt": "import os\nos.environ['KEY'], open('data/book.pgn')\n" + ENGINE,
    }
    (tmp_path / "entries/folder/data").mkdir(parents=True)
    for path, text in files.items():
        (tmp_path / "entries" / path).write_text(text)
    engine = {"command": [sys.executable, "engine.txt", "plain"], "dir": "entries/folder"}
    bots = ["entries/*[ey].py", "entries/folder/bot.py", engine | {"env": {"KEY": 1}}]
    write_tournament(tmp_path, bots=bots)
    expected = timeless(play(tmp_path, out="local").folder)
    with run_on(cluster.address, tmp_path) as process:
        await_line(process, "Waiting for a Dask worker")
        shutil.rmtree(tmp_path / "entries")
        cluster.add_worker("far")
        finish(process)
    assert timeless(tmp_path / "results/cup") == expected
    assert len(expected) == 12
    assert not list(cluster.folder.rglob("single.py"))


@cluster_test
def test_a_nanny_changes_no_bots_environment_and_the_caller_still_logs(cluster, tmp_path, caplog):
    how = "print({n: v for n, v in sorted(os.environ.items()) if 'MALLOC' in n or 'THREADS' in n})"
    write_tournament(tmp_path, bots=[unruly_entry("teller", how), "random"], openings="none")
    cluster.add_worker("nannied", nanny=True)
    play(tmp_path, cluster=cluster.address)
    assert_same_as_local(tmp_path)
    assert "'NUMEXPR_NUM_THREADS': '1'" in records(tmp_path / "results/cup")[0].output["black"]
    logging.getLogger("mine").error("still heard")
    assert ("mine", logging.ERROR, "still heard") in caplog.record_tuples


OTHER_VERSION = {"hexarena-9.9.dist-info/METADATA": "Name: hexarena\nVersion: 9.9\n"}


@cluster_test
def test_a_mismatch_names_the_worker_even_if_it_joins_late(cluster, tmp_path):
    (tmp_path / "mine.py").write_text(BOT)
    gate = Gate(tmp_path)
    write_tournament(
        tmp_path, **gate.keys | {"bots": [gate.keys["bots"][1], "mine:Mine"]}, rounds=4
    )
    cluster.add_worker("good")
    with run_on(cluster.address, tmp_path) as process:
        wait_until(gate.waiting)
        cluster.add_worker("newer", files=OTHER_VERSION)
        said = await_line(process, "(newer) gets no matches")
        assert f"it has arena 9.9, and this is {version('hexarena')}" in said
        cluster.add_worker("edited", files={"mine.py": BOT + "# edited\n"})
        said = await_line(process, "(edited) gets no matches")
        assert "the same Mine" in said and "mine.py differs" in said
        gate.open()
        finish(process)
    assert set(sites(tmp_path).values()) == {"good"}


@cluster_test
def test_a_bot_that_cannot_start_on_the_only_worker_forfeits_nothing(cluster, arena, tmp_path):
    (tmp_path / "mine.py").write_text("import os\nif 'SITE' in os.environ: import absent\n" + BOT)
    write_tournament(tmp_path, bots=["random", "mine.py"])
    cluster.add_worker("bare")
    said = arena("run", "cup.yaml", "--cluster", cluster.address, status=1).stderr
    assert "no Dask worker can play" in said
    assert "(bare) gets no matches: mine imports absent, which is missing" in said
    assert played(tmp_path / "results/cup") == 0


@cluster_test
def test_a_lost_scheduler_is_named_and_the_run_resumes(cluster, arena, tmp_path):
    gate = Gate(tmp_path, free=2)
    write_tournament(tmp_path, **gate.keys, rounds=5)
    cluster.add_worker("first")
    with run_on(cluster.address, tmp_path) as process:
        wait_until(lambda: gate.waiting() and played(tmp_path / "results/cup") == 2)
        cluster.scheduler.kill()
        assert f"lost the Dask scheduler at {cluster.address}" in finish(process, 1)
    wait_until(lambda: not cluster.arena_processes(), 10)
    gate.open()
    cluster.start_scheduler()
    cluster.add_worker("second")
    arena("run", "cup.yaml", "--cluster", cluster.address)
    assert list(sites(tmp_path).values()) == ["first"] + ["second"] * 4
    assert_same_as_local(tmp_path)


@cluster_test
def test_ctrl_c_or_a_kill_ends_the_bots_and_leaves_the_cluster_usable(cluster, arena, tmp_path):
    gate = Gate(tmp_path, free=2)
    write_tournament(tmp_path, **gate.keys, rounds=5)
    cluster.add_worker("one")
    for runs, (number, status) in enumerate([(signal.SIGINT, 130), (signal.SIGKILL, -9)], 1):
        with run_on(cluster.address, tmp_path) as process:
            wait_until(lambda runs=runs: len(gate.waiting()) == runs)
            wait_until(lambda runs=runs: played(tmp_path / "results/cup") == 2 * runs)
            process.send_signal(number)
            assert ("run the same command again" in finish(process, status)) == (status == 130)
        wait_until(lambda: not cluster.arena_processes(), 10)
    gate.open()
    assert "4 are stored already" in arena("run", "cup.yaml", "--cluster", cluster.address).stderr
    assert_same_as_local(tmp_path)


@cluster_test
@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_local_cluster_does_not_outlive_an_interrupted_run(no_cluster, tmp_path, number, status):
    gate = Gate(tmp_path)
    write_tournament(tmp_path, **gate.keys)
    with run_on("local", tmp_path) as process:
        wait_until(gate.waiting)
        process.send_signal(number)
        finish(process, status)


@cluster_test
def test_tls_takes_its_settings_from_dask(no_cluster, arena, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "cert.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=arena"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True)
    options = ["--tls-ca-file", certificate, "--tls-cert", certificate, "--tls-key", key]
    no_cluster.start_scheduler(*options)
    no_cluster.add_worker("one", *options)
    write_tournament(tmp_path)
    command = ["run", "cup.yaml", "--cluster", no_cluster.address]
    assert "needs Dask's TLS settings" in arena(*command, status=1).stderr
    settings = {"CA_FILE": certificate, "CLIENT__CERT": certificate, "CLIENT__KEY": key}
    env = {f"DASK_DISTRIBUTED__COMM__TLS__{k}": str(v) for k, v in settings.items()}
    lost = env | {"DASK_DISTRIBUTED__COMM__TLS__CA_FILE": "absent.pem"}
    assert "Check that it uses TLS, and Dask's" in arena(*command, env=lost, status=1).stderr
    arena(*command, env=env)
    assert played(tmp_path / "results/cup") == 2


@cluster_test
def test_without_a_scheduler_the_old_results_stay_in_place(no_cluster, arena, tmp_path):
    write_tournament(tmp_path)
    before = records(folder := play(tmp_path).folder)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        said = arena("run", "cup.yaml", "--fresh", "--cluster", address, status=1).stderr
        assert f"cannot reach a Dask scheduler at {address}: the connection was refused" in said
        assert "Nothing is left" in play(tmp_path, cluster=address).notes[0]
    assert records(folder) == before


@cluster_test
@pytest.mark.parametrize("scheme", ["tcp://", ""])
@pytest.mark.parametrize(
    ("listens", "seconds", "cause"),
    [
        (False, 0, "the connection was refused"),  # no attempt starts
        (False, 0.0002, "the connection was refused"),  # the only attempt is cut short
        (True, 2, "no answer within 2 s"),
    ],
)
def test_the_cause_is_named_wherever_the_deadline_falls(
    monkeypatch, scheme, listens, seconds, cause
):
    from arena.execution.dask import connection

    monkeypatch.setattr(connection, "CONNECT_SECONDS", seconds)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        if listens:
            deaf.listen()
        with pytest.raises(ArenaError, match=cause):
            connection.Connection(f"{scheme}127.0.0.1:{deaf.getsockname()[1]}")


@cluster_test
@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (b"HTTP/1.1 400 Bad Request\r\n\r\n", "another kind of server answers there"),
        (b"", "the other side closed the connection. If it uses TLS, write tls://"),
    ],
)
def test_another_server_is_told_from_a_scheduler(no_cluster, tmp_path, answer, cause):
    write_tournament(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(120)
        address = f"127.0.0.1:{server.getsockname()[1]}"
        with run_on(address, tmp_path) as process, server.accept()[0] as caller:
            caller.recv(1)
            caller.sendall(answer)
            caller.shutdown(socket.SHUT_WR)
            assert cause in finish(process, 1)


@pytest.mark.parametrize("address", ["", "127.0.0.1", "http://127.0.0.1:1", "127.0.0.1:99999"])
def test_a_malformed_address_is_refused_before_anything_starts(tmp_path, address):
    write_tournament(tmp_path, bots=["random", "missing.py"])
    with pytest.raises(InputError, match="--cluster takes tcp://HOST:PORT"):
        play(tmp_path, cluster=address)


@pytest.mark.parametrize(
    ("shares", "cores"),
    [
        ([("a", {0, 1}, 2), ("a", {0, 1}, 2)], 2),  # two Dask workers on one machine
        ([("a", {0, 1}, 2), ("a", {2, 3}, 2)], 4),  # two Slurm jobs
        ([("a", {0, 1, 2, 3}, 1), ("a", {0, 1, 2, 3}, 1)], 1),  # in one container with a quota
        ([("a", {0, 1, 2, 3}, 1), ("b", {0, 1, 2, 3}, 1)], 2),  # in two
    ],
)
def test_workers_on_one_machine_share_its_cores(shares, cores):
    assert cores_of(CpuShare("m", host, frozenset(cpus), n) for host, cpus, n in shares) == cores
