"""Writes inputs past topo's limits into ./past, and large ones within them into ./within."""
import os


def write(path, *parts):
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "w") as file:
        file.writelines(parts)


ROOT, END = '<system version="1">', "</system>"
write("past/large.xml", ROOT, " " * 17_000_000, END)
write("past/many.xml", ROOT, "<a/>" * 100_001, END)
write("past/full.xml", ROOT, "<a/>" * 4_000_000, END)
write("past/deep.xml", ROOT, "<a>" * 500_000, "</a>" * 500_000, END)
write("past/comments.xml", ROOT, "<!---->" * 2_000_000, END)
write("past/attributes.xml", "<system", ' a=""' * 3_000_000, "/>")
entities = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(12))
write("past/bomb.xml", f'<!DOCTYPE system [<!ENTITY e0 "lol">{entities}]>', '<system version="1" name="&e12;"/>')


def node(devices, speed):
    yield ROOT + '<cpu numaid="0" arch="arm64">\n'
    for i in range(devices):
        link = f'link_speed="{speed}" link_width="16"'
        yield (f'<pci busid="{i:04x}:01:00.0" class="0x060400" {link}><pci busid="{i:04x}:02:00.0" class="0x030200" {link}>'
               f'<gpu dev="{i}" sm="90" rank="{i}"><nvlink count="18" tclass="0x068000"/></gpu></pci>'
               f'<pci busid="{i:04x}:03:00.0" class="0x020700" {link}><nic><net name="mlx5_{i}" dev="{i}"/></nic></pci></pci>\n')
    yield "</cpu>" + END


def many_nics(count):
    link = 'link_speed="32 GT/s" link_width="16"'
    yield ROOT + f'<cpu numaid="0" arch="arm64"><pci busid="0000:01:00.0" class="0x030200" {link}><gpu dev="0" sm="90" rank="0"/></pci>\n'
    for i in range(count):
        yield f'<pci busid="{i + 1:04x}:03:00.0" class="0x020700" {link}><nic><net name="mlx5_{i}" dev="{i}" speed="400000"/></nic></pci>\n'
    yield "</cpu>" + END


def equally_near(count):
    """GPUs and NICs under one switch, without GPUDirect, so that policy rewrites every path between them."""
    link = 'link_speed="32 GT/s" link_width="16"'
    yield ROOT + f'<cpu numaid="0" arch="arm64"><pci busid="0000:01:00.0" class="0x060400" {link}>\n'
    for i in range(count):
        yield (f'<pci busid="{i:04x}:02:00.0" class="0x030200" {link}><gpu dev="{i}" sm="90" rank="{i}" gdr="0"><nvlink count="18" tclass="0x068000"/></gpu></pci>'
               f'<pci busid="{i:04x}:03:00.0" class="0x020700" {link}><nic><net name="mlx5_{i}" dev="{i}" speed="400000"/></nic></pci>\n')
    yield "</pci></cpu>" + END


write("within/near.xml", *equally_near(400))
write("within/nics.xml", *many_nics(20_000))
write("within/tenfold.xml", *node(320, "32 GT/s"))
write("within/faulty.xml", *node(14_000, "32.0 GT/s"))
write("within/slower.xml", *node(320, "16 GT/s"))
