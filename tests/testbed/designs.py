"""Node designs for the testbed, as full topology files. They imitate common servers, and are made up."""
import itertools
import xml.etree.ElementTree as ET
from dataclasses import dataclass

LINK_SPEEDS = {3: "8.0 GT/s PCIe", 4: "16.0 GT/s PCIe", 5: "32.0 GT/s PCIe"}


@dataclass(frozen=True)
class Design:
    sm: int
    generation: int  # of PCIe
    gigabits: int  # of each port
    gpus: int = 8
    numa_nodes: int = 2
    gpus_per_switch: int = 1  # 0 hangs every device off its CPU
    cards: int = 8
    ports_per_card: int = 1
    wiring: str = "nvswitch"  # or mesh, pairs, cube or none
    links: int = 18  # to the NVSwitch, or to each peer
    has_c2c: bool = False
    ports_of_odd_cards: int = 0  # where every second card has another number


DESIGNS = {
    "h100": Design(90, 5, 400),
    "h100-dual-port": Design(90, 5, 200, ports_per_card=2),
    "h100-mixed-cards": Design(90, 5, 200, ports_of_odd_cards=2),
    "h100-four-nics": Design(90, 5, 400, gpus_per_switch=2, cards=4),
    "h100-without-switches": Design(90, 5, 400, gpus_per_switch=0),
    "h100-mesh": Design(90, 5, 400, gpus=4, cards=4, wiring="mesh", links=6),
    "b200": Design(100, 5, 400),
    "a100": Design(80, 4, 200, numa_nodes=4, gpus_per_switch=2, links=12),
    "a100-mesh": Design(80, 4, 100, gpus=4, gpus_per_switch=2, cards=2, ports_per_card=2, wiring="mesh", links=4),
    "v100-cube": Design(70, 3, 100, gpus_per_switch=2, cards=4, wiring="cube", links=1),
    "bridged-cards": Design(86, 4, 100, gpus=4, gpus_per_switch=2, cards=2, wiring="pairs", links=4),
    "pcie-cards": Design(89, 4, 200, gpus_per_switch=4, cards=2, wiring="none"),
    "one-nic": Design(89, 4, 100, gpus=4, gpus_per_switch=0, cards=1, wiring="none"),
    "grace-tray": Design(100, 5, 400, gpus=4, gpus_per_switch=0, cards=4, has_c2c=True),
}


def peers_of(design, gpu):
    others = [other for other in range(design.gpus) if other != gpu]
    is_peer = {"mesh": lambda other: True, "pairs": lambda other: other == gpu ^ 1,
               "cube": lambda other: other // 4 == gpu // 4 or other == gpu ^ 4}.get(design.wiring)
    return list(filter(is_peer, others)) if is_peer else []


def topology_of(design):
    root = ET.Element("system", version="1")
    cpus = [ET.SubElement(root, "cpu", numaid=str(node)) for node in range(design.numa_nodes)]
    buses, port_numbers = itertools.count(0x10, 2), itertools.count()
    gpus = []

    def add_pci(parent):
        return ET.SubElement(parent, "pci", busid=f"0000:{next(buses):02x}:00.0", link_speed=LINK_SPEEDS[design.generation], link_width="16")

    for number in range(design.gpus):
        cpu = cpus[number * design.numa_nodes // design.gpus]
        if design.gpus_per_switch == 0:
            holder = cpu
        elif number % design.gpus_per_switch == 0:
            holder = add_pci(cpu)
        gpus.append(add_pci(holder))
        if number % (design.gpus // design.cards) == 0:
            nic = ET.SubElement(add_pci(holder), "nic")
            for _ in range(number % 2 * design.ports_of_odd_cards or design.ports_per_card):
                ET.SubElement(nic, "net", name=f"mlx5_{next(port_numbers)}", speed=str(design.gigabits * 1000))
    for number, pci in enumerate(gpus):
        gpu = ET.SubElement(pci, "gpu", sm=str(design.sm))
        if design.wiring == "nvswitch":
            ET.SubElement(gpu, "nvlink", count=str(design.links))
        for peer in peers_of(design, number):
            ET.SubElement(gpu, "nvlink", target=gpus[peer].get("busid"), count=str(design.links))
        if design.has_c2c:
            ET.SubElement(gpu, "c2c", count="5", bw="44712")
    ET.indent(root)
    return ET.tostring(root, encoding="unicode")
