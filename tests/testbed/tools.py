"""Fetches NCCL's releases from conda-forge, and builds the stand-ins that they run on."""
import fcntl
import os
import subprocess
import sys
from pathlib import Path

SOURCES = Path(__file__).resolve().parent / "stand_ins"
CACHE = Path(os.environ.get("TOPO_TESTBED_CACHE", SOURCES.parents[2] / "build/testbed")).resolve()
LIBRARIES = CACHE / "lib"
RANK_PROGRAM = CACHE / "rank"

# As conda-forge numbers them.
RELEASES = ["2.22.3.1", "2.26.5.1", "2.27.3.1", "2.29.3.1", "2.30.7.1", "2.32.3.1"]


def package(name):
    folder = CACHE / name.replace("=", "-")
    if not (folder / "conda-meta").exists():
        subprocess.run(["micromamba", "create", "-y", "-q", "--no-deps", "-c", "conda-forge", "-p", folder, name], check=True, stdout=sys.stderr)
    return folder


def nvml_headers():
    return next(package("cuda-nvml-dev").rglob("nvml.h")).parent


def compile_to(product, sources, *flags):
    subprocess.run(["g++", "-std=c++20", "-O1", "-fPIC", "-Wall", "-Werror", *(SOURCES / name for name in sources), "-o", product, *flags], check=True)


def build_stand_ins():
    sources = "".join(path.read_text() for path in sorted(SOURCES.iterdir()))
    stamp = CACHE / "built-from"
    if stamp.exists() and stamp.read_text() == sources:
        return
    compile_to(LIBRARIES / "libnvidia-ml.so.1", ["nvml.cpp"], "-shared", "-isystem", nvml_headers())
    compile_to(LIBRARIES / "libibverbs.so", ["verbs.cpp"], "-shared", f"-Wl,--version-script={SOURCES}/verbs.map")
    compile_to(RANK_PROGRAM, ["rank.cpp", "cuda.cpp", "napping.cpp"], "-rdynamic")
    # The releases need a newer C++ library than Debian's.
    (LIBRARIES / "libstdc++.so.6").unlink(missing_ok=True)
    (LIBRARIES / "libstdc++.so.6").symlink_to(package("libstdcxx") / "lib/libstdc++.so.6")
    stamp.write_text(sources)


def prepare(releases=()):
    """Fetches and builds what is missing. Several processes may call it at once."""
    LIBRARIES.mkdir(parents=True, exist_ok=True)
    with open(CACHE / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        build_stand_ins()
        for release in releases:
            package(f"nccl={release}")


def library_of(release):
    return package(f"nccl={release}") / "lib/libnccl.so.2"


def is_for_cuda_11(release):
    """Such a package has no NVLS, and no NVLink between hosts."""
    return "cuda-version >=11" in next((package(f"nccl={release}") / "conda-meta").glob("nccl-*.json")).read_text()
