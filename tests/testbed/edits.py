"""Slips that people make in a topology file. Each takes the text and a source of chance, and returns the new text."""
import re


def replace_one(pattern, replacement):
    def edit(text, chance):
        matches = list(re.finditer(pattern, text, re.S))
        if not matches:
            return text
        found = chance.choice(matches)
        return text[:found.start()] + found.expand(replacement) + text[found.end():]
    return edit


def without(tag, attribute):
    return replace_one(rf'(<{tag}\b[^>]*?) {attribute}="[^"]*"', r"\1")


def with_added(tag, attribute):
    return replace_one(rf"<{tag} ", f"<{tag} {attribute} ")


EDITS = {
    "a declaration": lambda text, chance: '<?xml version="1.0"?>\n' + text,
    "a tab": replace_one(r"\n  <cpu", r"\n\t<cpu"),
    "single quotes": replace_one(r'link_width="(\d+)"', r"link_width='\1'"),
    "a comment": replace_one(r"<cpu ", "<!-- a socket --><cpu "),
    "another version": replace_one(r'version="1"', 'version="2"'),
    "a cpu left out": replace_one(r"  <cpu .*?</cpu>\n", ""),
    "a stale host_hash": with_added("cpu", 'host_hash="0x1234"'),
    "numaid -1": replace_one(r'numaid="\d+"', 'numaid="-1"'),
    "a GPU's class on a switch": replace_one(r'class="0x060400"', 'class="0x030200"'),
    "a link to the CPU": replace_one(r'(<nvlink[^>]*tclass=)"[^"]*"', r'\1"0x068001"'),
    "a link left out": replace_one(r" *<nvlink [^>]*>\n", ""),
    "c2c": replace_one(r"</gpu>", '<c2c bw="44712" count="5"/></gpu>'),
    "a stray pcilink": replace_one(r"</gpu>", '</gpu><pcilink target="0000:10:00.0"/>'),
    "a nameless net": replace_one(r"<nic>", '<nic><net speed="100000"/>'),
    "an unknown element": replace_one(r"</gpu>", "<note/></gpu>"),
    **{f"keep on a {tag}": with_added(tag, 'keep="1"') for tag in ("cpu", "pci", "gpu")},
    **{f"no {attribute} on a {tag}": without(tag, attribute)
       for tag, attributes in {"cpu": "numaid affinity arch vendor familyid modelid", "pci": "busid class vendor link_speed link_width",
                               "gpu": "sm rank", "nvlink": "count tclass", "net": "speed guid"}.items()
       for attribute in attributes.split()},
}
