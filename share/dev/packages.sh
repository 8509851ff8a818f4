# shellcheck shell=bash
# Sourced by the other scripts: Debian's packages by purpose, and how to install and build.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

# shellcheck disable=SC2034
{
  build_packages=(g++ cmake ninja-build libcli11-dev libpugixml-dev libfmt-dev nlohmann-json3-dev rapidjson-dev libfccp-dev catch2)
  # Debian has these for few architectures.
  [[ $(uname -m) == x86_64 ]] && build_packages+=(librocm-smi-dev libamdhip64-dev)
  test_packages=(python3 util-linux mount pci.ids libxml2-utils graphviz clustershell pdsh zsh groff-base dpkg-dev file jq hwloc-nox)
  # Installing Slurm starts daemons, so only CI does it.
  system_packages=(slurmctld slurmd slurm-client munge iproute2 qemu-system-x86 busybox-static cpio xz-utils
    slurm-wlm-rsmi-plugin systemd python3-yaml ibsim-utils libumad2sim0 infiniband-diags opensm lldpd pre-commit
    chromium)
  testbed_packages=(python3 libibverbs-dev iproute2 util-linux mount hostname)
  lint_packages=(clang-format clang shellcheck pyflakes3 git)
  bench_packages=(jq mawk python3 hwloc-nox libxml2-utils clustershell)
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Installs those of the named packages that are missing. Everything it says goes to standard error.
need_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so these are taken to be installed: $*" >&2
    return
  fi
  local name missing=()
  for name in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$name" 2>/dev/null) == installed* ]] || missing+=("$name")
  done
  ((${#missing[@]})) || return 0
  echo "Installing with apt-get: ${missing[*]}" >&2
  as_root apt-get update -qq >&2 </dev/null
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 </dev/null
}

# build PRESET [TARGET...]; silent if there is nothing to do.
build() {
  local preset=$1
  shift
  [[ -f $root/build/$preset/build.ninja ]] || cmake -S "$root" --preset "$preset" >&2 </dev/null
  ninja -C "$root/build/$preset" -j "$(nproc)" "$@" </dev/null |
    sed -u -e '/^ninja: \(Entering\|no work\)/d' -e '/Re-checking globbed/d' >&2
}

# unpack_package NAME FOLDER PATTERN...: takes those files out of one of Debian's packages, without installing it.
unpack_package() {
  chmod 755 "$2"
  (cd "$2" && apt-get download -qq -o APT::Sandbox::User=root "$1")
  dpkg-deb --fsys-tarfile "$2"/*.deb | tar -x -C "$2" --wildcards "${@:3}"
}
