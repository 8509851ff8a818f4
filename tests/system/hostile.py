"""Writes inputs past topo's limits into ./past, and large ones within them into ./within."""
import os

from large_nodes import END, ROOT, equally_near, many_nics, node


def write(path, *parts):
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "w") as file:
        file.writelines(parts)


write("past/large.xml", ROOT, " " * 17_000_000, END)
write("past/many.xml", ROOT, "<a/>" * 100_001, END)
write("past/full.xml", ROOT, "<a/>" * 4_000_000, END)
write("past/deep.xml", ROOT, "<a>" * 500_000, "</a>" * 500_000, END)
write("past/comments.xml", ROOT, "<!---->" * 2_000_000, END)
write("past/attributes.xml", "<system", ' a=""' * 3_000_000, "/>")
entities = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(12))
write("past/bomb.xml", f'<!DOCTYPE system [<!ENTITY e0 "lol">{entities}]>', '<system version="1" name="&e12;"/>')

write("within/near.xml", *equally_near(400))
write("within/nics.xml", *many_nics(20_000))
write("within/tenfold.xml", *node(320, "32 GT/s"))
write("within/faulty.xml", *node(14_000, "32.0 GT/s"))
write("within/slower.xml", *node(320, "16 GT/s"))
