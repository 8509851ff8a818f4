"""Runs NCCL's released binaries, and topo, on simulated NVIDIA nodes.

Without a command, it gives what `topo detect` writes on an H100 node to a two-host job of each release.
"""
import argparse
import os
import sys
import tempfile
from pathlib import Path

import designs
import jobs
import node
import tools
import trials


def show(options):
    tools.prepare(tools.RELEASES)
    with tempfile.TemporaryDirectory() as folder:
        all_start = True
        for release in tools.RELEASES:
            trial = trials.Trial(options.topo, release, designs.DESIGNS["h100"], Path(folder), None)
            path = trial.detect(trial.hosts[0])
            job = trial.job("job", settings={"NCCL_TOPO_FILE": str(path)})
            ring = job.graphs().get("ring")
            is_right = job.outcome == jobs.Outcome.STARTS and ring is not None and str(path) in job.log
            rings = f", with {ring.channels} rings of {ring.speed_inter:g} GB/s" if ring else ""
            print(f"NCCL {release} {job.outcome.name.lower()} on two H100 hosts with topo's file{rings}", flush=True)
            all_start = all_start and is_right
    return 0 if all_start else 1


def make_node(options):
    design = designs.DESIGNS.get(options.design)
    node.lay_out(designs.topology_of(design) if design else Path(options.design).read_text(), options.folder, options.serial, options.domain)
    return 0


def execute(options):
    tools.prepare()
    settings = {key: value for key, value in os.environ.items() if key.startswith("NCCL_")}
    settings["PATH"] = f"{options.topo.parent}:{os.environ['PATH']}"
    return jobs.run_on(options.folder, options.program, options.visible, settings).returncode


def start_job(options):
    tools.prepare([options.release])
    settings = dict(each.split("=", 1) for each in options.env)
    job = jobs.run_job(options.release, options.hosts, options.gpus, options.visible, settings, options.out, options.connect)
    sys.stdout.write(job.log)
    return job.outcome


def compare(options):
    releases = options.release or tools.RELEASES
    tools.prepare(releases)
    return 0 if trials.compare(options.topo, options.only or trials.KINDS, releases, options.count, options.seed, options.trial, options.keep) else 1


def check_logs(options):
    tools.prepare(tools.RELEASES)
    return 0 if trials.check_logs(options.topo) else 1


def numbers(text):
    return [int(number) for number in text.split(",")]


def absolute(text):
    return Path(text).resolve()


def parse_arguments():
    parser = argparse.ArgumentParser("share/dev/testbed", description=__doc__)
    parser.add_argument("--topo", type=absolute, required=True, help="the binary; by default the release build")
    parser.set_defaults(run=show)
    commands = parser.add_subparsers()

    def add_command(name, run, summary):
        command = commands.add_parser(name, help=summary, description=summary)
        command.set_defaults(run=run)
        return command

    command = add_command("node", make_node, "lay out a node in a folder")
    command.add_argument("design", help="a full topology file, or one of: " + ", ".join(designs.DESIGNS))
    command.add_argument("folder", type=absolute)
    command.add_argument("--serial", type=int, default=1, help="makes the node's GUIDs its own")
    command.add_argument("--domain", type=int, default=0, help="NVLink joins the nodes that have the same one")

    command = add_command("exec", execute, "run the program after -- on a node, with topo on its path")
    command.add_argument("--visible", type=numbers, default=(), help="the GPUs that a container is given")
    command.add_argument("folder", type=absolute)
    command.add_argument("program", nargs="+")

    command = add_command("job", start_job, "start a job and print its log; 1 if a rank fails, 2 if one crashes, 3 if it hangs")
    command.add_argument("release", help="as conda-forge numbers it, such as " + tools.RELEASES[-1])
    command.add_argument("hosts", type=absolute, nargs="+")
    command.add_argument("--visible", type=numbers, default=(), help="the GPUs that a container is given")
    command.add_argument("--gpus", type=numbers, default=(), help="the GPUs that the job uses, of those that it sees")
    command.add_argument("--env", action="append", default=[], metavar="NAME=VALUE")
    command.add_argument("--out", type=absolute, help="a folder for the library's own topo.xml and graph.xml")
    command.add_argument("--connect", action="store_true", help="also connect the rings and trees, which logs each transport")

    command = add_command("compare", compare, "hold topo against the library in seeded trials")
    command.add_argument("--only", action="append", choices=trials.KINDS)
    command.add_argument("--count", type=int, default=12, help="trials of each kind")
    command.add_argument("--seed", default="1")
    command.add_argument("--release", action="append")
    command.add_argument("--trial", help="run only this one, such as file-7")
    command.add_argument("--keep", type=absolute, help="a folder for the files of trials that fail")

    add_command("logs", check_logs, "plant faults, and demand their hosts and causes from the real logs")
    return parser.parse_args()


if __name__ == "__main__":
    arguments = parse_arguments()
    sys.exit(arguments.run(arguments))
