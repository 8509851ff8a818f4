"""Times topo beside its peers, in one run, and prints the ratios. See docs/performance.md."""
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "system"))
import cluster  # noqa: E402
import large_nodes  # noqa: E402

BUILD = Path(sys.argv[1]).resolve()
TOPO = str(BUILD / "topo")
SYSROOTS = Path(__file__).resolve().parents[3] / "shared/sysroots"


def once(command, stdin=None):
    with open(stdin or os.devnull, "rb") as source:
        start = time.perf_counter()
        status = subprocess.run(command, stdin=source, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).returncode
        # A host that does not answer is status 2.
        if status not in (0, 1) and "--hosts" not in command:
            sys.exit(f"{command[:4]} exited {status}")
        return time.perf_counter() - start


def race(commands, rounds, stdin=None):
    """The median time of each command. They take turns, so that a noisy moment falls on all of them."""
    times = [[once(command, stdin) for command in commands] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times)]


def megabytes(command, stdin=None):
    once(["/usr/bin/time", "-q", "-f", "%M", "-o", "peak", *command], stdin)
    return int(Path("peak").read_text()) / 1024


def report(name, own, other, peer, memory=None):
    ratio = f"{other / own:6.2f}x faster than" if own < other else f"{own / other:6.2f}x the time of"
    print(f"{name:34}{own * 1000:9.1f} ms {ratio} {peer} ({other * 1000:.1f} ms)" + (f", {memory:.1f} MB" if memory else ""), flush=True)


def tree(name):
    """A captured tree from beside the checkout, or failing that the tests' own node."""
    if not (SYSROOTS / f"{name}.tar.gz").exists():
        print(f"(no {name} beside the checkout; using the tests' 8-GPU node)")
        subprocess.run([BUILD / "topo_make_node", name, "node", "8"], check=True)
    elif not Path(name).exists():
        with tarfile.open(SYSROOTS / f"{name}.tar.gz") as archive:
            archive.extractall(name)
    return name


def node():
    return subprocess.run([TOPO, "detect", "--sysroot", tree("mi300x-8gpu"), "--name", "HOST"], capture_output=True, text=True, check=True).stdout


def hosts(count, every_one_differs=False):
    """Names and files of a fleet with unique GUIDs, in which one host in a hundred has a fault."""
    chance, text = random.Random(1), node()
    faults = [('link_width="16"', 'link_width="8"'), ('speed="400000"', 'speed="200000"'), ('"mlx5_3"', '"mlx5_9"')]
    for i in range(count):
        own = re.sub(r'(guid="0x|unique_id=")\w{6}', rf"\g<1>{i + 1:06x}", text.replace("HOST", f"gpu{i:06}"))
        if every_one_differs:
            own = own.replace('speed="400000"', f'speed="{100000 + i}"', 1)
        elif chance.random() < 0.01:
            own = own.replace(*chance.choice(faults), 1)
        yield f"gpu{i:06}", own


def fleet(count, every_one_differs=False):
    folder = Path(f"fleet{count}{'x' * every_one_differs}")
    if not folder.exists():
        folder.mkdir()
        for name, text in hosts(count, every_one_differs):
            (folder / f"{name}.xml").write_text(text)
    return str(folder)


def xmllint(folder):
    return ["xmllint", "--noout", *sorted(map(str, Path(folder).iterdir()))]


def bench_detect():
    command = [TOPO, "detect", "--sysroot", tree("mi300x-8gpu")]
    own, peer = race([command, ["lstopo-no-graphics", "-i", "mi300x-8gpu", "--of", "xml", "-"]], 100)
    report("detect, 8 GPUs", own, peer, "lstopo", megabytes(command))


def bench_matrix():
    command = [TOPO, "detect", "--sysroot", tree("mi300x-cpx-63gpu")]
    report("matrix, 63 partitions", *race([command + ["-f", "matrix"], command], 20), "plain detect")


def bench_validate():
    Path("node.xml").write_text(node())
    report("validate, one file", *race([[TOPO, "validate", "node.xml"], ["xmllint", "--noout", "node.xml"]], 200), "xmllint")
    command = [TOPO, "validate", fleet(10_000)]
    own, peer, floor = race([command, xmllint(fleet(10_000)), [BUILD / "topo_floor", fleet(10_000)]], 5)
    report("validate, 10,000 files", own, peer, "xmllint", megabytes(command))
    report("", own, floor, "the floor")
    unlike = fleet(10_000, True)
    report("validate, 10,000 that all differ", *race([[TOPO, "validate", unlike], xmllint(unlike)], 3), "xmllint")


def bench_diff():
    command = [TOPO, "diff", fleet(10_000)]
    own, peer, floor = race([command, xmllint(fleet(10_000)), [BUILD / "topo_floor", fleet(10_000)]], 5)
    report("diff, 10,000 files", own, peer, "xmllint", megabytes(command))
    report("", own, floor, "the floor")
    large = [TOPO, "diff", fleet(100_000)]
    report("diff, 100,000 files", *race([large, command], 3), "10,000", megabytes(large))
    shutil.rmtree(fleet(100_000))
    small, large = ([TOPO, "diff", fleet(count, True)] for count in (1000, 10_000))
    report("diff, 10,000 that all differ", *race([large, small], 3), "1,000", megabytes(large))


def bench_inventories():
    """Three designs. Every host has its own ids, one in a hundred has a fault, and one in ten has counted some errors."""
    subprocess.run([BUILD / "topo_make_node", "small", "node", "4"], check=True)
    command = [TOPO, "detect", "--name", "HOST", "-f", "inventory", "--sysroot"]
    designs = [subprocess.run([*command, name], capture_output=True, text=True, check=True).stdout for name in (tree("mi300x-8gpu"), tree("mi210-8gpu-2hives"), "small")]
    chance, folder = random.Random(1), Path("inventories")
    folder.mkdir()
    for i in range(10_000):
        own = re.sub(r'("guid":"0x|"unique_id":")\w{6}', rf"\g<1>{i + 1:06x}", designs[i % 3].replace("HOST", f"gpu{i:06}"))
        if chance.random() < 0.01:
            own = own.replace(*chance.choice([('"current_link_lanes":16', '"current_link_lanes":8'), ('"firmware":"', '"firmware":"old-')]), 1)
        if chance.random() < 0.1:
            own = own.replace('"bus_errors":null', f'"bus_errors":{i}', 1)
        (folder / f"gpu{i:06}.json").write_text(own)
    command = [TOPO, "diff", "--by-kind", folder]
    report("diff, 10,000 inventories", *race([command, [BUILD / "topo_floor", folder]], 5), "the floor", megabytes(command))


def bench_check():
    """MI300X inventories with ids of their own, sound or with a fault that all of them share."""
    text = subprocess.run([TOPO, "detect", "--name", "HOST", "-f", "inventory", tree("mi300x-8gpu")], capture_output=True, text=True, check=True).stdout
    faults = {"sound": ("", ""), "slow": ('"megabits":400000', '"megabits":100000'), "counting": ('"memory_errors":null', '"memory_errors":COUNT')}
    for name, fault in faults.items():
        assert fault[0] in text
        Path(name).mkdir()
        for i in range(10_000):
            own = re.sub(r'("guid":"0x|"unique_id":")\w{6}', rf"\g<1>{i + 1:06x}", text.replace("HOST", f"gpu{i:06}"))
            Path(f"{name}/gpu{i:06}.json").write_text(own.replace(*fault, 1).replace("COUNT", str(i + 1)))
    sound, slow, counting = ([TOPO, "check", name] for name in faults)
    own, peer, shared, counted = race([sound, ["jq", "empty", *sorted(map(str, Path("sound").iterdir()))], slow, counting], 3)
    report("check, 10,000 inventories", own, peer, "jq empty", megabytes(sound))
    report("check, all with one slow port", shared, own, "sound ones", megabytes(slow))
    report("check, all with their own count", counted, own, "sound ones", megabytes(counting))
    for name in faults:
        shutil.rmtree(name)


def bench_stream():
    with open("stream", "w") as stream:
        for name, text in hosts(10_000):
            stream.writelines(f"{name}: {line}\n" for line in text.splitlines())
    command = [TOPO, "diff", "-"]
    report("diff, a stream of 10,000", race([command], 5, "stream")[0], once(["clubak", "-b"], "stream"), "clubak -b", megabytes(command, "stream"))


def gpu_server(gpus, nics, sm=90, is_grace=False):
    """GPUs on an NVSwitch, each with its NICs: behind a switch of their own, or on Grace directly at the CPU."""
    link = 'link_speed="32.0 GT/s PCIe" link_width="16"'
    cpu = 'arch="arm64"' if is_grace else 'arch="x86_64" vendor="GenuineIntel" familyid="6" modelid="143"'
    c2c = '<c2c bw="44712" count="5"/>' * is_grace
    branches = []
    for gpu in range(gpus):
        devices = (f'<pci busid="{gpu:04x}:02:00.0" class="0x030200" {link}><gpu dev="{gpu}" sm="{sm}" rank="{gpu}" gdr="1">'
                   f'<nvlink target="ffff:ff:ff.0" count="18" tclass="0x068000"/>{c2c}</gpu></pci>')
        for net in range(gpu * nics // gpus, (gpu + 1) * nics // gpus):
            devices += (f'<pci busid="{gpu:04x}:{net + 3:02x}:00.0" class="0x020700" {link}><nic>'
                        f'<net name="mlx5_{net}" dev="{net}" speed="400000" port="1" guid="{net + 1:#x}" gdr="1"/></nic></pci>')
        branches.append(devices if is_grace else f'<pci busid="{gpu:04x}:01:00.0" class="0x060400" {link}>{devices}</pci>')
    halves = (branches[:gpus // 2], branches[gpus // 2:])
    return '<system version="1">' + "".join(f'<cpu numaid="{node}" {cpu}>{"".join(half)}</cpu>' for node, half in enumerate(halves)) + "</system>"


def bench_plan():
    """Every recorded NCCL plan, each in a process of its own."""
    recorded = SYSROOTS.parent / "conformance/plans-nccl.jsonl"
    if not recorded.exists():
        print("(no recorded plans beside the checkout; using the tests' sample)")
        recorded = Path(__file__).resolve().parents[1] / "cases/recorded/plans.jsonl"
    own = peer = 0
    for row in map(json.loads, recorded.read_text().splitlines()):
        Path("planned.xml").write_text(row["xml"])
        settings = [f"--env={name}={value}" for name, value in row["env"].items()]
        times = race([[TOPO, "plan", "planned.xml", "--nodes", str(row["nodes"]), "-f", "json", *settings], [TOPO, "dump", "planned.xml", "-f", "paths"]], 5)
        own, peer = own + times[0], peer + times[1]
    report("plan, every recorded node", own, peer, "dump -f paths")
    Path("tray.xml").write_text(gpu_server(4, 4, sm=100, is_grace=True))
    for title, hosts in (("a rack of 72 GPUs", 18), ("two such racks", 36)):
        command = [TOPO, "plan", "tray.xml", "--domain", "18", "--nodes", str(hosts)]
        report(f"plan, {title}", *race([command, [TOPO, "plan", "tray.xml"]], 3), "one tray", megabytes(command))
    Path("large.xml").write_text(gpu_server(16, 32))
    command = [TOPO, "plan", "large.xml", "--each-failure"]
    report("plan --each-failure, 16 GPUs and 32 NICs", *race([command, command[:-1]], 3), "one plan", megabytes(command))
    command = [TOPO, "plan", tree("mi300x-cpx-63gpu")]
    report("plan, 63 partitions", *race([command, [TOPO, "detect", "--sysroot", command[-1]]], 3), "detect", megabytes(command))


def rank_log(host, rank):
    """What one of a host's eight ranks logs under INIT, ENV and GRAPH."""
    gpu, start = rank % 8, f"ncclCommInitRank comm 0x55a0 rank {rank} nranks 4096 cudaDev {rank % 8} nvmlDev {rank % 8} busId {rank % 8 + 1}3000 commId 0xc0ffee - Init "
    messages = ["NCCL version 2.27.7+cuda12.8", "NET/IB : Using " + " ".join(f"[{i}]mlx5_{i}:1/IB" for i in range(8)) + " [RO]; OOB eth0:10.0.0.1<0>",
                "Using network IB", start + "START", "=== System : maxBw 48.0 totalBw 370.8 ===", "CPU/0-0 (1/1/3)"]
    for i in range(8):
        messages += [f"+ PCI[48.0] - PCI/0-{i + 1}1000 (1000c03010000100)", f"{'':14}+ PCI[48.0] - GPU/0-{i + 1}3000 ({rank - gpu + i})", f"{'':28}+ NVL[370.8] - NVS/0-0",
                     f"{'':14}+ PCI[48.0] - NIC/0-{i + 1}4000", f"{'':28}+ NET[50.0] - NET/0-{i} (0/{rank - gpu + i:x}/1/50.000000)"]
    messages += ["=" * 42, *(f"GPU/0-{i + 1}3000 :" + " ".join(f"GPU/0-{j + 1}3000 (2/370.8/NVL) NET/0-{j} (5/48.0/PXN)" for j in range(8)) for i in range(8))]
    for pattern in (4, 1):
        messages += [f"Pattern {pattern}, crossNic 0, nChannels 8, bw 48.000000/48.000000, type NVL/PIX, sameChannels 0",
                     *(f" {i} : NET/0-{i} " + " ".join(f"GPU/{j}" for j in range(8)) + f" NET/0-{i}" for i in range(8))]
    messages += [f"comm 0x55a0 rank {rank} nRanks 4096 nNodes 512 localRanks 8 localRank {gpu} MNNVL 0", "16 coll channels, 0 nvls channels, 16 p2p channels", start + "COMPLETE"]
    for channel in range(16):
        messages += [f"Channel {channel:02}/0 : {rank}[{gpu}] -> {rank + 1}[{gpu}] {way}" for way in ("via P2P/CUMEM", f"[send] via NET/IB/{gpu}/GDRDMA")]
    return [f"{host}:{4100 + gpu}:{4200 + gpu} [{gpu}] NCCL INFO {message}\n" for message in messages]


def write_log(path, noise):
    """512 hosts whose ranks take turns line by line, with `noise` lines of training after each of theirs."""
    with open(path, "w") as out:
        for lines in zip(*(rank_log(f"gpu{rank // 8:03}", rank) for rank in range(4096))):
            out.writelines(line + "iteration 1200/500000 | elapsed time per iteration (ms): 1843.2 | learning rate: 1.2E-04 | lm loss: 2.471E+00 |\n" * noise for line in lines)
    return [TOPO, "log", path]


def bench_log():
    for name, noise in (("log, 512 hosts", 0), ("log, amid ten times the output", 10)):
        command = write_log("job.log", noise)
        report(name, *race([command, ["awk", "{ count[$1] += NF }", "job.log"]], 5), "awk", megabytes(command))


def bench_network():
    writer = SYSROOTS.parent / "network/check"
    if not writer.exists():
        return print(f"(there is no {writer}, which makes the dumps)")
    for count in (16_384, 1_638):
        with open(f"fabric{count}.txt", "wb") as dump:
            subprocess.run([sys.executable, writer, "--write", str(count)], stdout=dump, check=True)
    large, small = ([TOPO, "network", f"fabric{count}.txt"] for count in (16_384, 1_638))
    own, peer, tenth = race([large, ["awk", "{ count[$1] += NF }", large[-1]], small], 5)
    report("network, 16,384 hosts", own, peer, "awk", megabytes(large))
    report("network, 16,384 hosts", own, tenth, "a tenth")


def write_trace(path, rows):
    """Allocations and frees, with up to 20,000 blocks alive, out of order within each thousand rows."""
    chance, live = random.Random(1), []
    with open(path, "w") as out:
        out.write("ID,Event,Event Type,Name,Timestamp(ns),Process Id,Thread Id,Device Id,Ptr,Attr,Call Stack(Python),Call Stack(C)\n")
        for start in range(0, rows, 1000):
            lines = []
            for i in range(start, start + 1000):
                frees = chance.random() < len(live) / 20_000
                if frees:
                    at = chance.randrange(len(live))
                    live[at], live[-1] = live[-1], live[at]
                else:
                    live.append(0x12c000000000 + i * 4096)
                address = live.pop() if frees else live[-1]
                lines.append(f'{i},{"FREE" if frees else "MALLOC"},PTA,N/A,{1764753083997498270 + i * 1000},7,7,0,{address:#018x},'
                             f'"{{allocation_id:{i},addr:{address:#018x},size:4096,total:20971520,used:6656}}",,\n')
            chance.shuffle(lines)
            out.writelines(lines)
    return [TOPO, "memory", "--trace", path]


def bench_trace():
    small, large = write_trace("small.csv", 1_000_000), write_trace("large.csv", 10_000_000)
    own, peer, tenfold = race([small, ["sort", "-t,", "-k5,5n", "small.csv"], large], 3)
    report("memory --trace, 1,000,000 rows", own, peer, "sort", megabytes(small))
    report("memory --trace, 10,000,000 rows", tenfold, own, "1,000,000", megabytes(large))


def bench_growth():
    """Each kind of large input, beside a tenth of it."""
    def tenfold(name, command_for, size):
        large, small = command_for(size), command_for(size // 10)
        report(name, *race([large, small], 3), "a tenth", megabytes(large))

    def dump(parts, *options):
        def command_for(count):
            Path(f"grown{count}.xml").write_text("".join(parts(count)))
            return [TOPO, "dump", f"grown{count}.xml", *options]
        return command_for

    def interfaces(count):
        subprocess.run([BUILD / "topo_make_node", f"veths{count}", "node", "4"], check=True)
        for i in range(count):
            folder = Path(f"veths{count}/sys/devices/virtual/net/veth{i}")
            folder.mkdir(parents=True)
            (folder / "operstate").write_text("up\n")
            Path(f"veths{count}/sys/class/net/veth{i}").symlink_to(f"../../devices/virtual/net/veth{i}")
        return [TOPO, "check", f"veths{count}"]

    Path("node.xml").write_text(node())
    tenfold("paths, one GPU and 30,000 NICs", dump(large_nodes.many_nics, "-f", "paths"), 30_000)
    tenfold("--policy, 250,000 GPU-NIC pairs", dump(lambda pairs: large_nodes.equally_near(round(pairs ** 0.5)), "-f", "paths", "--policy"), 250_000)
    tenfold("check, 20,000 interfaces", interfaces, 20_000)
    tenfold("--hosts, 1,000,000 silent", lambda count: [TOPO, "diff", "node.xml", "--hosts", f"r[1-{count // 1000}]n[1-1000]"], 1_000_000)


def bench_report():
    """A made-up cluster of two designs with its wiring and a run for each host."""
    os.environ["PATH"] = f"{BUILD}:{os.environ['PATH']}"

    def accept(count):
        cluster.write_cluster(Path(f"cluster{count}"), count, seed=1)
        return [TOPO, "check", f"cluster{count}/hosts", "--network", f"cluster{count}/fabric.txt", "--runs", f"cluster{count}/runs", "-f", "html"]

    large, small = accept(10_000), accept(1000)
    own, alone, tenth = race([large, large[:3], small], 3)
    report("report, 10,000 hosts", own, alone, "check alone", megabytes(large))
    report("", own, tenth, "a tenth")


def forms_of(name, hwloc):
    """One node's files by their form. hwloc's is of another node."""
    commands = {"snapshot": ["snapshot"], "inventory": ["detect", "-f", "inventory"], "XML": ["detect"]}
    for form, command in commands.items():
        once([TOPO, *command, tree(name), "-o", f"{name}.{form}", *(["-f", "xml"] if form == "XML" else [])])
    return {"tree": name, **{form: f"{name}.{form}" for form in commands}, "hwloc": str(SYSROOTS.parent / "corpus/hwloc" / hwloc)}


def print_times(title, commands, inputs, rounds):
    """A table of milliseconds. A dash is a form that the command does not take."""
    print(f"{title:28}" + "".join(f"{name:>11}" for name in inputs))
    for command in commands:
        cells = []
        for operand in inputs.values():
            words = [TOPO, *(operand if word == "_" else word for word in command.split())]
            takes = subprocess.run(words, capture_output=True).returncode in (0, 1)
            cells.append(f"{race([words], rounds)[0] * 1000:11.1f}" if takes else f"{'-':>11}")
        print(f"  {command:26}" + "".join(cells), flush=True)


def bench_forms():
    """Every command that takes a recorded node or a fleet, on every form of one."""
    of_node = ["detect _", "snapshot _ --anonymize", "dump _", "dump _ -f matrix", "dump _ -f svg", "trim _ --gpus 0", "validate _", "check _",
               "check _ -f html", "diff _ _", "plan _", "plan _ --nodes 2", "bind _"]
    small, large = forms_of("mi210-8gpu-2hives", "p4d-v2.xml"), forms_of("mi308x-cpx-32gpu", "turin-h200-v2.xml")
    print_times("a small node", of_node, small, 5)
    print_times("a large node", of_node, large, 5)
    del small["tree"]
    of_fleet = ["check _", "check _ -f html", "check _ -f csv", "diff _", f"validate {small['XML']} --against _"]
    for count in 200, 2000:
        folders, streams = {}, {}
        for form, file in small.items():
            folders[form], streams[form] = f"{form}{count}", f"{form}{count}.stream"
            Path(folders[form]).mkdir()
            text = Path(file).read_text()
            with open(streams[form], "w") as stream:
                for host in range(count):
                    Path(folders[form], f"gpu{host:04}.{'xml' if text[0] == '<' else 'json'}").write_text(text)
                    stream.writelines(f"gpu{host:04}: {line}\n" for line in text.splitlines())
        print_times(f"{count} hosts, a directory", of_fleet, folders, 1)
        print_times(f"{count} hosts, a stream", of_fleet, streams, 1)


BENCHMARKS = {name[6:]: function for name, function in list(globals().items()) if name.startswith("bench_")}
with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    for chosen in sys.argv[2:] or BENCHMARKS:
        if chosen not in BENCHMARKS:
            sys.exit(f"the benchmarks are {', '.join(BENCHMARKS)}")
        BENCHMARKS[chosen]()
