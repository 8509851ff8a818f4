"""Holds `topo dump` of each file to the elements, attributes, comments and text that another parser finds in it."""
import subprocess
import sys
from xml.parsers import expat


def contents(data):
    found = []
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = lambda name, attributes: found.append(
        (name, {key: value.lower() if key in ("busid", "target") else value for key, value in attributes.items()}))
    parser.EndElementHandler = found.append
    parser.CommentHandler = parser.CharacterDataHandler = lambda text: text.strip() and found.append(text.split())
    parser.Parse(data, True)
    return found


for path in sys.argv[1:]:
    with open(path, "rb") as file:
        if contents(file.read()) != contents(subprocess.run(["topo", "dump", path], capture_output=True, check=True).stdout):
            sys.exit(f"{path}: dump changed what it holds")
