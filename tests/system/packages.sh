#!/usr/bin/env bash
# What share/dev/dist makes asks nothing of a system but an old glibc. share/dev/portability runs this.
source "$(dirname "$0")/common.sh"

need_programs rpm rpm2cpio cpio dpkg-deb readelf
packages=$bin/packages
mkdir tar rpm
tar -xf "$packages"/topo-*.tar.gz -C tar --strip-components 1
dpkg-deb -x "$packages"/topo_*.deb deb
rpm2cpio "$packages"/topo-*.rpm | cpio --quiet -idD rpm
for prefix in tar deb/usr rpm/usr; do
  $prefix/bin/topo detect --sysroot $prefix/share/topo/examples/node.json | cmp - $prefix/share/topo/examples/node.xml
  [[ $(readelf -V $prefix/bin/topo | grep -o 'GLIBC_[0-9.]*' | cat - <(echo GLIBC_2.17) | sort -V | tail -n 1) == GLIBC_2.17 ]]
  readelf -d $prefix/bin/topo >dynamic
  exits 1 grep -E 'RPATH|RUNPATH|libstdc|libgcc|pugixml' dynamic
done
[[ $(dpkg-deb -f "$packages"/topo_*.deb Depends) == 'libc6 (>= 2.17)' ]]
rpm -qp --requires "$packages"/topo-*.rpm >required
exits 1 grep -vE '^(lib(c|m|dl|pthread|rt)\.so|ld-linux|rpmlib\(|rtld\(|/bin/sh$)' required

# This system's compiler builds a client of the library's package.
dpkg-deb -x "$packages"/libtopo_*.deb deb
cmake -S "$root/tests/system/client" -B client -G Ninja -DCMAKE_PREFIX_PATH="$work/deb/usr" >/dev/null
cmake --build client >/dev/null
exits 0 client/client deb/usr/share/topo/examples
holds out 'missing: GPU 0000:43:00.0 is missing' 'absent.xml: cannot read'
