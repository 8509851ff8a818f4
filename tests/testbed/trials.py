"""Holds topo against NCCL's released binaries, on nodes that a seed picks."""
import json
import random
import shutil
import subprocess
import tempfile
from pathlib import Path

import designs
import edits
import jobs
import node
import tools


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

    def add_host(self, name, serial, domain=0):
        node.lay_out(designs.topology_of(self.design), self.folder / name, serial, domain)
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


SETTINGS = [{}, {}, {}, {"NCCL_P2P_DISABLE": "1"}, {"NCCL_PXN_DISABLE": "1"}, {"NCCL_CROSS_NIC": "1"}, {"NCCL_CROSS_NIC": "0"},
            {"NCCL_NET_GDR_LEVEL": "SYS"}, {"NCCL_IB_MERGE_NICS": "0"}, {"NCCL_NVLS_ENABLE": "0"}, {"NCCL_MNNVL_ENABLE": "0"},
            {"NCCL_ALGO": "Tree"}, {"NCCL_ALGO": "^ring"}, {"NCCL_ALGO": "ring;allreduce:tree"}, {"NCCL_ALGO": "Rings"},
            {"NCCL_PROTO": "LL128"}, {"NCCL_PROTO": "^LL,LL128"}, {"NCCL_MIN_NCHANNELS": "24"}]


def lay_out_job(trial):
    """Gives the trial one to three like hosts, perhaps with a fault or in NVLink domains. Returns `plan`'s options."""
    chance, count = trial.chance, trial.chance.choice([1, 2, 2, 3])
    may_join = trial.design.has_c2c and not tools.is_for_cuda_11(trial.release)
    domain_size = chance.choice([1, 2, 3]) if may_join else 1
    fault, device = chance.choice([None, None, "slow port", "lost links"]), chance.randrange(trial.design.gpus)
    trial.hosts = [trial.add_host(f"host{number}", number + 1, 1 + number // domain_size if domain_size > 1 else 0) for number in range(count)]
    for host in trial.hosts:
        if fault == "slow port":
            ports = node.port_names(host)
            node.set_port_rate(host, ports[device % len(ports)], 40)
        if fault == "lost links" and domain_size == 1:
            node.cut_links(host, device)
    return ["--nodes", str(count), *["--domain", str(domain_size)] * (domain_size > 1)]


def plan_trial(trial):
    """`plan` says whether the job starts, and gives its graphs, its channels and the best of its table of costs."""
    options = lay_out_job(trial)
    settings = trial.chance.choice(SETTINGS) | ({"NCCL_NVLS_ENABLE": "0"} if tools.is_for_cuda_11(trial.release) else {})
    situation = f"{' '.join(options)} {settings}"
    words = [word for name, value in settings.items() for word in ("--env", f"{name}={value}")]
    plan = json.loads(trial.topo("plan", "live", "--sizes", "-f", "json", *options, *words, *trial.for_release, on=trial.hosts[0]).stdout)
    job = trial.job("job", settings=settings, connects=True)
    stops = any(each["rule"] == "plan-aborts" for each in plan["diagnostics"])
    demand(stops == (job.outcome != jobs.Outcome.STARTS), f"{situation}: the job {job.outcome.name.lower()}, and plan says otherwise")
    if stops:
        return
    graphs = {each["name"]: jobs.Graph(each["channels"], round(each["speed_intra"], 2), round(each["speed_inter"], 2), each["type_intra"], each["type_inter"])
              for each in plan["graphs"]}
    demand(graphs == job.graphs(), f"{situation}: {graphs}, and the library has {job.graphs()}")
    demand(plan["job_channels"] == job.channels(), f"{situation}: {plan['job_channels']} channels, and the library has {job.channels()}")

    # From 2.32 the table also prices what may not be used, and LL128 is the middle one of each three.
    costs = job.all_reduce_costs()
    lists_all = tuple(map(int, trial.release.split(".")[:2])) >= (2, 32)
    if lists_all and settings.keys() & {"NCCL_ALGO", "NCCL_PROTO"}:
        return
    ranks = trial.design.gpus * len(trial.hosts)
    choices = [costs, *[costs[0::3] + costs[2::3]] * lists_all]
    fastest = [max(bandwidth for _, bandwidth in cells) * 2 * (ranks - 1) / ranks for cells in choices]
    demand(any(abs(plan["all_reduce"] - each) <= 0.15 + each / 100 for each in fastest), f"{situation}: {plan['all_reduce']} GB/s, not {fastest}")
    quickest = min(latency for latency, bandwidth in costs if bandwidth > 0 or fastest[0] == 0)
    demand(fastest[0] < 1 or abs(plan["sizes"][0]["time"] - quickest) < 0.2, f"{situation}: 8 B take {plan['sizes'][0]['time']} us, not {quickest}")


def load_trial(trial):
    """`validate --against` says of an edited file whether the job starts with it."""
    path = trial.detect(trial.hosts[0], *trial.chance.choice([[], ["--pinned"], ["--template"]]))
    edit = trial.chance.choice(sorted(edits.EDITS))
    path.write_text(edits.EDITS[edit](path.read_text(), trial.chance))
    report = json.loads(trial.topo("validate", path, "--against", "live", "-f", "json", *trial.for_release, on=trial.hosts[0]).stdout)
    verdict = report["files"][0]["verdict"]
    job = trial.job("with-file", settings={"NCCL_TOPO_FILE": str(path)})
    # What is misread may stop the job later.
    is_right = verdict == "misread" or (verdict == "loads") == (job.outcome == jobs.Outcome.STARTS)
    demand(is_right, f"{edit}: the job {job.outcome.name.lower()}, and the verdict is {verdict}")


def log_trial(trial, fault):
    """`log` finds no fault in a sound job's real log, and names the host and the cause of one that is planted."""
    trial.design = designs.DESIGNS["grace-tray" if fault == "lost NVLink" else "h100-mesh"]
    domain = int(fault == "lost NVLink")
    trial.hosts = [trial.add_host(f"host{number}", number + 1, domain) for number in range(2 if domain else 3)]
    second, settings, rule, cause = trial.hosts[1], {}, "job-hosts-differ", None
    port = node.port_names(second)[2]
    if fault == "slow link":
        cause = node.narrow_link(second, port)
    elif fault == "lost NIC":
        node.take_port_down(second, port)
        cause = "3 NICs instead of 4"
    elif fault == "lost NVLink":
        node.cut_links(second, 2)
        cause = "17 NVLinks"
    elif fault == "bad file":
        (trial.folder / "bad.xml").write_text('<system version="1"><cpu numaid=0></system>')
        settings, rule, cause = {"NCCL_TOPO_FILE": str(trial.folder / "bad.xml")}, "job-library-warning", "rejects its topology file"
    elif fault == "no RDMA":
        for host in trial.hosts:
            for name in node.port_names(host):
                node.take_port_down(host, name)
        rule, cause = "job-over-sockets", "found no RDMA device"
    trial.job("job", settings=settings, connects=True)
    # The simulated nodes have cores that this computer lacks.
    report = json.loads(trial.topo("log", "job.log", "-f", "json", "--ignore", "job-ranks-pinned").stdout)
    found = [each for each in report["diagnostics"] if each["severity"] != "note"]
    if cause is None:
        return demand(not found and report["verdict"] == "healthy", f"a sound job has {found}")
    demand(found and found[0]["rule"] == rule and cause in json.dumps(found), f"{fault}: {found}")
    blamed = ["gpu002"] if rule == "job-hosts-differ" else []
    demand(report["hosts_to_look_at"] == blamed, f"{fault}: {report['hosts_to_look_at']} are blamed")


LOG_FAULTS = ["slow link", "lost NIC", "lost NVLink", "bad file", "no RDMA", None]


def check_logs(binary):
    """Plants each fault for the oldest release that can show it, and for the newest."""
    are_all_right = True
    for fault in LOG_FAULTS:
        able = [release for release in tools.RELEASES if fault != "lost NVLink" or not tools.is_for_cuda_11(release)]
        for release in (able[0], able[-1]):
            with tempfile.TemporaryDirectory() as folder:
                try:
                    log_trial(Trial(binary, release, designs.DESIGNS["one-nic"], Path(folder), None), fault)
                    print(f"{fault or 'no fault'} ({release}): right", flush=True)
                except Mismatch as mismatch:
                    are_all_right = False
                    print(f"{release}: {mismatch}", flush=True)
    return are_all_right


KINDS = {"file": file_trial, "dump": dump_trial, "load": load_trial, "plan": plan_trial}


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
