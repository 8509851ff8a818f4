"""Lays out the simulated node that a full topology file describes: its `sys/`, and `gpus.txt`.

Each line of `gpus.txt` is a GPU: its bus id, its compute capability, its C2C links and their MB/s, its NVLink domain,
and then each NVLink's target, which is a bus id, `switch` or `down`. Edit either to plant a fault.
"""
import itertools
import os
import re
import xml.etree.ElementTree as ET

BRIDGE = {"class": "0x060400", "vendor": "0x11f8", "device": "0x4000"}
HOST_BRIDGE = {"class": "0x060000", "vendor": "0x8086", "device": "0x1237"}
NVSWITCH = {"class": "0x068000", "vendor": "0x10de", "device": "0x22a3"}
ADAPTER = {"class": "0x020700", "vendor": "0x15b3", "device": "0x1021"}
GPU_OF_CAPABILITY = {70: "0x1db5", 80: "0x20b2", 86: "0x2236", 89: "0x26b9", 90: "0x2330", 100: "0x2901", 103: "0x3182", 120: "0x2bb5"}
LANES_AND_RATE = {10: "1X QDR", 25: "1X EDR", 40: "4X QDR", 50: "1X HDR", 56: "4X FDR", 100: "4X EDR", 200: "4X HDR", 400: "4X NDR", 800: "8X NDR"}
BUS_ID = re.compile(r"\w{4}:\w\w:[01]\w\.\d")


def rate_text(gigabits):
    return f"{gigabits} Gb/sec ({LANES_AND_RATE[gigabits]})"


def bus_of(bus_id):
    return bus_id[:7]


class Switch:
    """The inside of a PCIe switch or root complex, where its ports are made."""

    def __init__(self, path, bus, first_slot):
        self.path, self.bus, self.slots = path, bus, itertools.count(first_slot)


class NodeWriter:
    def __init__(self, root, folder, serial, domain):
        self.root, self.folder, self.serial, self.domain = root, folder, serial, domain
        self.gpu_lines = []
        self.port_of_bus = {}
        self.addresses = {pci.get("busid") for pci in root.iter("pci")}
        self.taken_buses = {bus_of(each.get(key)) for key in ("busid", "target") for each in root.iter() if each.get(key)}

    def write_all(self):
        nodes = [cpu for cpu in self.root.iter("cpu") if cpu.get("numaid") != "-1"]
        self.write("sys/devices/system/node/online", ",".join(sorted((cpu.get("numaid") for cpu in nodes), key=int)) or "0")
        for cpu in nodes:
            self.add_cpus(cpu.get("numaid"), cpu.get("affinity") or f"{0xff << 8 * int(cpu.get('numaid')):08x}")
        for cpu in self.root.iter("cpu"):
            for pci in cpu.findall("pci"):
                self.place(pci, None, cpu.get("numaid"))
        switches = {link.get("target") for link in self.root.iter("nvlink") if link.get("tclass") == NVSWITCH["class"]}
        for target in sorted(filter(BUS_ID.fullmatch, switches - self.addresses)):
            self.place(ET.Element("pci", NVSWITCH | {"busid": target}), None, self.root[0].get("numaid"))
        if any(net.get("gdr") != "0" for net in self.root.iter("net")):
            self.write("sys/kernel/mm/memory_peers/nv_mem/version", "1.0")
            self.write("sys/module/nvidia_peermem/version", "570.1")
        self.write("gpus.txt", "\n".join(sorted(self.gpu_lines)))

    def write(self, path, text):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_text(f"{text}\n")

    def link(self, path, target):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        if not (self.folder / path).is_symlink():
            (self.folder / path).symlink_to(os.path.relpath(target, os.path.dirname(path)))

    def add_cpus(self, node, mask):
        bits = int(mask.replace(",", ""), 16)
        self.write(f"sys/devices/system/node/node{node}/cpumap", mask)
        self.write(f"sys/devices/system/node/node{node}/cpulist", ",".join(str(n) for n in range(bits.bit_length()) if bits >> n & 1))

    def spare_bus(self):
        buses = (f"{domain:04x}:{number:02x}" for domain in itertools.count() for number in range(1, 256))
        bus = next(bus for bus in buses if bus not in self.taken_buses)
        self.taken_buses.add(bus)
        return bus

    def add_function(self, parent, bus_id, numa, facts, driver):
        path = f"{parent}/{bus_id}"
        for key in ("class", "vendor", "device", "subsystem_vendor", "subsystem_device"):
            self.write(f"{path}/{key}", facts.get(key) or "0x0000")
        self.write(f"{path}/numa_node", numa)
        for key in ("link_speed", "link_width"):
            if facts.get(key) not in (None, "", "0"):
                self.write(f"{path}/max_{key}", facts[key])
                self.write(f"{path}/current_{key}", facts.get(f"current_{key}", facts[key]))
        self.write(f"{parent}/pci_bus/{bus_of(bus_id)}/uevent", "")
        self.write(f"sys/bus/pci/drivers/{driver}/uevent", "")
        self.link(f"sys/class/pci_bus/{bus_of(bus_id)}", f"{parent}/pci_bus/{bus_of(bus_id)}")
        self.link(f"sys/bus/pci/devices/{bus_id}", path)
        self.link(f"{path}/subsystem", "sys/bus/pci")
        self.link(f"{path}/driver", f"sys/bus/pci/drivers/{driver}")
        return path

    def add_port_for(self, bus, facts, switch, numa):
        """Makes what a bus hangs off: a port of `switch`, a root port, or for a guest's bus 0 the host bridge."""
        if switch is None and bus.endswith(":00"):
            if f"{bus}:00.0" not in self.addresses:
                self.add_function(f"sys/devices/pci{bus}", f"{bus}:00.0", numa, HOST_BRIDGE, "host")
            return f"sys/devices/pci{bus}"
        if switch is None:
            root_bus = self.spare_bus()
            switch = Switch(f"sys/devices/pci{root_bus}", root_bus, 1)
        link = {key: value for key, value in facts.items() if "link_" in key}
        return self.add_function(switch.path, f"{switch.bus}:{next(switch.slots):02x}.0", numa, BRIDGE | link, "pcieport")

    def place(self, pci, switch, numa):
        bus_id, facts, gpu, nets = pci.get("busid").lower(), dict(pci.attrib), pci.find("gpu"), pci.findall("nic/net")
        if bus_of(bus_id) not in self.port_of_bus:
            self.port_of_bus[bus_of(bus_id)] = self.add_port_for(bus_of(bus_id), facts, switch, numa)
        port = self.port_of_bus[bus_of(bus_id)]
        if gpu is not None:
            identity = {"class": "0x030200", "vendor": "0x10de", "device": GPU_OF_CAPABILITY.get(int(gpu.get("sm")))}
            self.add_function(port, bus_id, numa, identity | facts, "nvidia")
            self.add_gpu(bus_id, gpu)
        elif nets:
            # Each port is on a function of its own.
            for number, net in enumerate(nets):
                function = bus_id[:-1] + str(number) if number else bus_id
                self.add_adapter(self.add_function(port, function, numa, ADAPTER | facts, "mlx5_core"), function, net)
        else:
            driver = "nvidia-nvswitch" if facts.get("class") == NVSWITCH["class"] else "pcieport"
            path = self.add_function(port, bus_id, numa, BRIDGE | facts, driver)
            inside = Switch(path, self.spare_bus(), 0) if pci.find("pci") is not None else None
            for child in pci.findall("pci"):
                self.place(child, inside, numa)

    def add_gpu(self, bus_id, gpu):
        targets = [link.get("target") if BUS_ID.fullmatch(link.get("target", "")) else "switch"
                   for link in gpu.findall("nvlink") for _ in range(int(link.get("count")))]
        c2c = gpu.find("c2c")
        c2c_words = ["0", "0"] if c2c is None else [c2c.get("count"), c2c.get("bw")]
        self.gpu_lines.append(" ".join([bus_id, gpu.get("sm"), *c2c_words, str(self.domain), *targets]))

    def add_adapter(self, path, bus_id, net):
        home = f"{path}/infiniband/{net.get('name')}"
        slot, function = int(bus_id[8:10], 16) << 3, int(bus_id[-1])
        guid_start = f"0200:{self.serial:04x}:{bus_id[:4]}:{bus_id[5:7]}"
        facts = {"node_type": "1: CA", "sys_image_guid": f"{guid_start}{slot:02x}", "node_guid": f"{guid_start}{slot | function:02x}",
                 "ports/1/rate": rate_text(int(net.get("speed", 100000)) // 1000), "ports/1/state": "4: ACTIVE",
                 "ports/1/phys_state": "5: LinkUp", "ports/1/link_layer": "InfiniBand"}
        for key, value in facts.items():
            self.write(f"{home}/{key}", value)
        self.link(f"{home}/device", path)
        self.link(f"sys/class/infiniband/{net.get('name')}", home)


def lay_out(xml, folder, serial=1, domain=0):
    """`serial` makes the node's GUIDs its own. NVLink joins the nodes that have the same `domain` other than 0."""
    NodeWriter(ET.fromstring(xml), folder, serial, domain).write_all()


def port_names(folder):
    return sorted(path.name for path in (folder / "sys/class/infiniband").iterdir())


def set_port_rate(folder, name, gigabits):
    (folder / "sys/class/infiniband" / name / "ports/1/rate").write_text(rate_text(gigabits) + "\n")


def take_port_down(folder, name):
    (folder / "sys/class/infiniband" / name / "ports/1/state").write_text("1: DOWN\n")


def narrow_link(folder, name):
    """Leaves a port's adapter four lanes, and returns its bus id."""
    device = (folder / "sys/class/infiniband" / name).resolve().parent.parent
    for file in ("max_link_width", "current_link_width"):
        (device / file).write_text("4\n")
    return device.name


def gpu_lines(folder):
    return (folder / "gpus.txt").read_text().splitlines()


def cut_links(folder, gpu):
    """Takes down a GPU's links to its first peer, at both ends, or one of its links to a switch."""
    rows = [line.split() for line in gpu_lines(folder)]
    own = rows[gpu]
    peer = next((row for row in rows if row[0] in own[5:6]), None)
    if peer is None:
        own[5:6] = ["down"] * len(own[5:6])
    else:
        for row, other in ((own, peer), (peer, own)):
            row[5:] = ["down" if target == other[0] else target for target in row[5:]]
    (folder / "gpus.txt").write_text("".join(" ".join(row) + "\n" for row in rows))
