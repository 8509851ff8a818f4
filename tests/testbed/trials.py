"""Holds topo against NCCL's released binaries, on nodes that a seed picks."""
import json
import random
import shutil
import subprocess
import tempfile
from pathlib import Path

import designs
import jobs
import node


class Mismatch(Exception):
    pass


class NoBaseline(Exception):
    """The library does not start on this node even without topo's file."""


def demand(holds, message):
    if not holds:
        raise Mismatch(message)


class Trial:
    """One release, and hosts of one design."""

    def __init__(self, binary, release, design, folder, chance):
        self.binary, self.release, self.design, self.folder, self.chance = binary, release, design, folder, chance
        self.for_release = ["--for", "nccl-" + release.rsplit(".", 1)[0]]
        self.hosts = [self.add_host(name, serial) for serial, name in enumerate(("first", "second"), 1)]

    def add_host(self, name, serial):
        node.lay_out(designs.topology_of(self.design), self.folder / name, serial)
        return self.folder / name

    def topo(self, *words, on=None, visible=()):
        options = {"cwd": self.folder, "capture_output": True, "text": True}
        command = [self.binary, *words]
        done = jobs.run_on(on, command, visible, **options) if on else subprocess.run(command, **options)
        demand(done.returncode in (0, 1), f"topo {words[0]} exits {done.returncode}: {done.stderr.strip()[-200:]}")
        return done

    def detect(self, on, *words, visible=()):
        path = self.folder / "node.xml"
        path.write_text(self.topo("detect", *words, on=on, visible=visible).stdout)
        return path

    def job(self, name, **options):
        job = jobs.run_job(self.release, self.hosts, **options)
        (self.folder / f"{name}.log").write_text(job.log)
        return job

    def baseline(self, **options):
        job = self.job("job", **options)
        if job.outcome != jobs.Outcome.STARTS or "ring" not in job.graphs():
            raise NoBaseline()
        return job


def file_trial(trial):
    """Plain `detect`'s file never makes a job fail, or plan less than it would with no file."""
    source, ports = trial.hosts[0], node.port_names(trial.hosts[0])
    upper_gpus = list(range(trial.design.gpus // 2, trial.design.gpus))
    job_options = {"whole": {}, "some GPUs": {"gpus": upper_gpus}, "container": {"visible": upper_gpus},
                   "some NICs": {"settings": {"NCCL_IB_HCA": "=" + ",".join(ports[len(ports) // 2:])}},
                   "sockets": {"settings": {"NCCL_IB_DISABLE": "1"}}}
    situation = trial.chance.choice([*job_options, "port repaired", "link repaired", "other host", "written in a container", "written for some GPUs"])
    if situation in ("port repaired", "link repaired", "other host"):
        source = trial.add_host("third", 3)
    if situation == "port repaired":
        node.set_port_rate(source, trial.chance.choice(ports), 10)
    if situation == "link repaired":
        node.cut_links(source, trial.chance.randrange(trial.design.gpus))
    selection = ["--gpus", ",".join(map(str, upper_gpus))] if situation == "written for some GPUs" else []
    path = trial.detect(source, *selection, visible=upper_gpus if situation == "written in a container" else ())

    options = job_options.get(situation, {})
    wanted = trial.baseline(**options).graphs()["ring"]
    job = trial.job("with-file", **options | {"settings": options.get("settings", {}) | {"NCCL_TOPO_FILE": str(path)}})
    demand(job.outcome == jobs.Outcome.STARTS, f"{situation}: the job {job.outcome.name.lower()}")
    got = job.graphs()["ring"]
    demand(got.bandwidth() >= wanted.bandwidth(), f"{situation}: {got} with the file, {wanted} without")


def dump_trial(trial):
    """The library's own dumps get no error, and show the hardware that `detect` does, also after it was given that file."""
    path = trial.detect(trial.hosts[0])
    trial.baseline(dumps=trial.folder / "dumps", settings=trial.chance.choice([{}, {"NCCL_TOPO_FILE": str(path)}]))
    report = json.loads(trial.topo("validate", "dumps", "-f", "json", *trial.for_release).stdout)
    faults = [(file["path"], file["verdict"]) for file in report["files"] if file["verdict"] != "loads"]
    faults += [each["rule"] for file in report["files"] for each in file["diagnostics"] if each["severity"] == "error"]
    demand(len(report["files"]) == 2 and not faults, f"validate finds {faults}")
    done = trial.topo("diff", path, "dumps/topo.xml")
    demand(done.returncode == 0, f"diff finds:\n{done.stdout}")


KINDS = {"file": file_trial, "dump": dump_trial}


def compare(binary, kinds, releases, count, seed, only_trial=None, keep=None):
    """Prints each disagreement. Returns whether there was none, and most trials could be run."""
    passed = failed = skipped = 0
    for kind in kinds:
        for number in range(count):
            name = f"{kind}-{number}"
            if only_trial not in (None, name):
                continue
            chance, release = random.Random(f"{seed} {name}"), releases[number % len(releases)]
            design = chance.choice(sorted(designs.DESIGNS))
            with tempfile.TemporaryDirectory() as folder:
                try:
                    KINDS[kind](Trial(binary, release, designs.DESIGNS[design], Path(folder), chance))
                    passed += 1
                except NoBaseline:
                    skipped += 1
                    print(f"{name} ({release}, {design}): skipped: the library does not start there", flush=True)
                except Mismatch as mismatch:
                    failed += 1
                    print(f"{name} ({release}, {design}): {mismatch}", flush=True)
                    if keep:
                        shutil.copytree(folder, keep / name, symlinks=True, dirs_exist_ok=True)
    print(f"{passed} passed, {failed} failed, {skipped} skipped")
    return failed == 0 and passed > skipped
