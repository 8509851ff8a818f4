"""Runs a program, or the ranks of an NCCL job, on simulated nodes."""
import contextlib
import enum
import os
import re
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import node
import tools

GRAPH_LINE = re.compile(r"Pattern (\d), crossNic \d, nChannels (\d+), bw ([\d.]+)/([\d.]+), type (\w+)/(\w+)")
NVLS_PATTERN = "5"


class Outcome(enum.IntEnum):
    STARTS = 0
    FAILS = 1
    CRASHES = 2
    HANGS = 3


@dataclass(frozen=True)
class Graph:
    channels: int
    speed_intra: float
    speed_inter: float
    type_intra: str
    type_inter: str

    def bandwidth(self):
        return self.channels * self.speed_inter


@dataclass
class Job:
    outcome: Outcome
    log: str

    def graphs(self):
        """Those of the first rank, by name."""
        first = re.search(r"(gpu001:\d+):.* rank 0 nranks", self.log, re.I)
        graphs = {}
        for line in self.log.splitlines():
            found = first and f"{first[1]}:" in line and GRAPH_LINE.search(line)
            if not found or found[2] == "0":
                continue
            name = "nvls" if found[1] == NVLS_PATTERN else "tree" if "ring" in graphs else "ring"
            graphs[name] = Graph(int(found[2]), round(float(found[3]), 2), round(float(found[4]), 2), found[5], found[6])
        return graphs

    def channels(self):
        return int(re.search(r"(\d+) coll channels", self.log)[1])

    def all_reduce_costs(self):
        """The latency and the algorithm bandwidth of each algorithm, with LL, LL128 and Simple in turn."""
        rows = re.findall(r"NCCL INFO +AllReduce +\|(.*)", self.log)
        return [(float(latency), float(bandwidth)) for row in rows for latency, bandwidth in re.findall(r"(-?[\d.]+)/ *(-?[\d.]+)", row)]


def as_root():
    """The flags that make `unshare` usable by anyone."""
    return [] if os.geteuid() == 0 else ["--map-root-user"]


def on_node(folder, name, visible, scratch):
    """The start of a command that runs on the node, and its environment. `visible` are the GPUs of a container."""
    lines = node.gpu_lines(folder)
    gpus = scratch / f"{name}.gpus"
    gpus.write_text("".join(f"{lines[number]}\n" for number in visible or range(len(lines))))
    environment = {key: value for key, value in os.environ.items() if not key.startswith("NCCL_")}
    environment |= {"TESTBED_GPUS": str(gpus), "LD_LIBRARY_PATH": str(tools.LIBRARIES)}
    script = 'mount --bind "$0/sys" /sys; hostname "$1"; shift; exec "$@"'
    return ["unshare", "--mount", "--uts", "sh", "-ec", script, folder, name], environment


def run_on(folder, command, visible=(), settings=(), **options):
    with tempfile.TemporaryDirectory() as scratch:
        start, environment = on_node(folder, "gpu001", visible, Path(scratch))
        return subprocess.run([start[0], *as_root(), *start[1:], *command], env=environment | dict(settings), **options)


@contextlib.contextmanager
def own_network():
    """Gives the start of a command that joins a new network, whose one interface is the loopback under an ordinary name."""
    script = "mount -t tmpfs none /dev/shm; ip link set lo name eth0; ip link set eth0 up; echo; exec cat"
    with subprocess.Popen(["unshare", *as_root(), "--net", "--mount", "sh", "-ec", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as keeper:
        if not keeper.stdout.readline():
            raise SystemExit("testbed: cannot make a network namespace")
        as_user = ["--user", "--preserve-credentials"] if as_root() else []
        yield ["nsenter", f"--target={keeper.pid}", *as_user, "--net", "--mount", f"--wd={Path.cwd()}"]


def wait_for(ranks, scratch, seconds):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        if statuses := [rank.returncode for rank in ranks if rank.poll() is not None]:
            return Outcome.CRASHES if min(statuses) < 0 else Outcome.FAILS
        if len(list(scratch.glob("id.done.*"))) == len(ranks):
            return Outcome.STARTS
        time.sleep(0.02)
    return Outcome.HANGS


def run_job(release, hosts, gpus=(), visible=(), settings=(), dumps=None, connects=False, timeout=150):
    """Starts a communicator with one host for each folder. `gpus` are those that it uses, of the `visible` ones."""
    variables = {"NCCL_DEBUG": "INFO", "NCCL_DEBUG_SUBSYS": "INIT,ENV,GRAPH,TUNING", "NCCL_RAS_ENABLE": "0"}
    if connects:
        variables["NCCL_RUNTIME_CONNECT"] = "0"
    if tools.is_for_cuda_11(release):
        variables["TESTBED_CUDA_11"] = "1"
    if dumps:
        dumps.mkdir(parents=True, exist_ok=True)
        variables |= {"NCCL_TOPO_DUMP_FILE": str(dumps / "topo.xml"), "NCCL_GRAPH_DUMP_FILE": str(dumps / "graph.xml")}
    with tempfile.TemporaryDirectory() as name, own_network() as join_network, open(Path(name) / "log", "a") as log:
        scratch, places = Path(name), []
        for number, folder in enumerate(hosts, 1):
            start, environment = on_node(folder, f"gpu{number:03}", visible, scratch)
            places += [(start, environment, device) for device in gpus or range(len(visible or node.gpu_lines(folder)))]
        program = [tools.RANK_PROGRAM, tools.library_of(release), scratch / "id", str(len(places))]
        ranks = [subprocess.Popen([*join_network, *start, *program, str(rank), str(device)], env=environment | variables | dict(settings), stdout=log, stderr=log)
                 for rank, (start, environment, device) in enumerate(places)]
        try:
            outcome = wait_for(ranks, scratch, timeout)
        finally:
            for rank in ranks:
                rank.kill()
                rank.wait()
        return Job(outcome, (scratch / "log").read_text(errors="replace"))
