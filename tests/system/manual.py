"""Runs the `console` blocks of the given pages in a copy of the examples, and compares what they show.

A line `...` stands for any number of lines. A command that shows no output must succeed.
"""
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

root, pages = Path(sys.argv[1]), sys.argv[2:]
ran, faults = 0, []
for page in pages:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(root / "share/examples", folder, dirs_exist_ok=True)
        for block in re.findall(r"^```console\n(.*?)^```", Path(page).read_text(), re.M | re.S):
            for example in re.split(r"^\$ ", block, flags=re.M)[1:]:
                command, *shown = example.splitlines()
                done = subprocess.run(["bash", "-c", command], cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
                pattern = "".join(r"(?:.*\n)*?" if line == "..." else re.escape(line) + "\n" for line in shown)
                if not (re.fullmatch(pattern, done.stdout) if shown else done.returncode == 0):
                    faults.append(f"{page}: $ {command}\nexited {done.returncode} with:\n{done.stdout}")
                ran += 1
    for target in re.findall(r"\]\((?!http)([^)#]+)", Path(page).read_text()):
        if not (Path(page).parent / target).exists():
            faults.append(f"{page}: the link to {target} leads nowhere")
print(*faults, f"ran {ran} examples", sep="\n")
sys.exit(ran == 0 or len(faults) > 0)
