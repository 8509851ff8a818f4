#!/usr/bin/env bash
# Hostile and very large input, a closed pipe, and a kill in the middle of a write.
source "$(dirname "$0")/common.sh"

need_programs python3
python3 "$root/tests/system/hostile.py"

# The caps are on CPU time and address space, which a busy machine does not change.
capped() (
  ulimit -t "$1" -v 262144
  shift
  exec topo "$@"
)
for command in dump validate graph-load 'trim --template' 'diff within/tenfold.xml'; do
  for file in past/{large,many,full,deep,comments,attributes}.xml /dev/zero; do
    # shellcheck disable=SC2086
    exits 2 capped 1 $command $file
    cat out err >both
    holds both limit
  done
done
exits 2 capped 1 diff - </dev/zero
# One oversized host fails alone, with a label or without, on one line or on many.
oversized() {
  printf '%s<system version="1" name="big">' "$1"
  head -c 40000000 /dev/zero | tr '\0' ' ' | fold -w "$2" | sed "2,\$s/^/$1/"
  echo '</system>'
}
for width in 1000 50000000; do
  for label in '' 'n2: '; do
    exits 2 capped 5 diff - < <(sed "s/^/${label/2/1}/" "$root/share/examples/hosts/gpu001.xml"
      oversized "$label" $width
      sed "s/^/${label/2/3}/" "$root/share/examples/hosts/gpu004.xml")
    holds out 'larger than the limit' '2 hosts compared: 1 differs'
  done
done
exits 2 capped 1 detect --sysroot /dev/zero
exits 2 capped 1 memory --trace /dev/zero
exits 2 capped 1 trim within/tenfold.xml --guest within/tenfold.xml --map /dev/zero
for command in dump 'diff within/tenfold.xml'; do
  # shellcheck disable=SC2086
  exits 2 capped 1 $command past/bomb.xml
  cat out err >both
  holds both 'declares entities'
done
exits 1 capped 1 validate past/bomb.xml

for format in xml json tree paths matrix svg dot; do exits 0 capped 5 dump within/tenfold.xml -f $format; done
for file in tenfold near; do exits 0 capped 5 dump within/$file.xml -f matrix --policy; done
for format in paths matrix inventory 'paths --policy'; do
  # shellcheck disable=SC2086
  exits 0 capped 5 dump within/nics.xml -f $format
done
exits 1 capped 5 diff within/{tenfold,slower}.xml
exits 1 capped 5 validate within/faulty.xml
(($(grep -c link-speed-unknown out) == 42000))
exits 1 capped 5 validate --fix within/faulty.xml
(($(grep -c 'fixed' err) == 42000))

for command in diff check; do
  exits 2 capped 5 $command "$root/share/examples/hosts" --hosts 'gpu[001-999999]'
  holds out 'gpu[005-999999]: did not answer'
done

# A closed pipe adds nothing to what a whole run says, even if the caller ignores the signal.
topo dump within/faulty.xml -f tree 2>remarks >/dev/null
(
  trap '' PIPE
  topo dump within/faulty.xml -f tree 2>err | head -n 1 >/dev/null || true
)
cmp remarks err

# A library that kills the process at its last step before the new file would take the old one's place.
printf '#include <csignal>\nextern "C" int fsync(int) { return raise(SIGKILL); }' | c++ -shared -fPIC -x c++ - -o kill.so
printf '<system version="1">\n\t<cpu numaid="0"/>\n</system>\n' | tee old.xml >kept.xml
for command in 'dump kept.xml -o kept.xml' 'validate --fix kept.xml'; do
  exits 137 bash -c "LD_PRELOAD=./kill.so topo $command; exit \$?"
  cmp old.xml kept.xml
done
exits 1 compgen -G '.topo.*'

# Where files cannot be made without a name, as on NFS, a signal waits until the new file is in place.
c++ -shared -fPIC -x c++ - -o term.so <<'END'
#include <csignal>
extern "C" int linkat(int, const char*, int, const char*, int) noexcept { return -1; }
extern "C" int fsync(int) { return raise(SIGTERM); }
END
exits 143 bash -c 'LD_PRELOAD=./term.so topo dump old.xml -o new.xml; exit $?'
topo dump old.xml | cmp - new.xml
exits 1 compgen -G '.topo.*'
