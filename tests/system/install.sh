#!/usr/bin/env bash
# The packages hold all that they should, and a client builds against the installed library.
source "$(dirname "$0")/common.sh"

need_programs cpack dpkg-deb dpkg-shlibdeps file
grep -q 'TOPO_PUGIXML_ARCHIVE:FILEPATH=/' "$bin/CMakeCache.txt" || skip "this build does not link pugixml statically"

cpack --config "$bin/CPackConfig.cmake" -B packages >/dev/null
dpkg-deb -x packages/topo_*.deb deb
tar -tf packages/topo-*.tar.gz >tar.list
dpkg-deb -c packages/libtopo_*.deb >library.list
holds library.list include/topo/topo.hpp libtopo.so.0.3 topo-config.cmake
[[ $(dpkg-deb -f packages/topo_*.deb Depends) =~ ^libc6[^,]*$ ]]
for file in bin/topo share/man/man1/topo.1 share/bash-completion/completions/topo share/zsh/vendor-completions/_topo \
  share/topo/schema/topo.xsd share/topo/examples/node.xml share/topo/recipes/slurm/topo-health; do
  [[ -f deb/usr/$file ]]
  holds tar.list "/$file"
done
deb/usr/bin/topo detect --sysroot deb/usr/share/topo/examples/node.json | cmp - deb/usr/share/topo/examples/node.xml

readelf -d deb/usr/bin/topo | sed -n 's/.*NEEDED.*\[\(.*\)\]/\1/p' >needed
exits 1 grep -vE '^(libc|libm|libdl|libpthread|ld-linux[^.]*)\.so' needed

cmake --install "$bin" --prefix prefix >/dev/null
cmake -S "$root/tests/system/client" -B client -G Ninja -DCMAKE_PREFIX_PATH="$work/prefix" >/dev/null
cmake --build client >/dev/null
exits 0 client/client prefix/share/topo/examples
holds out 'gpu001  2 NUMA nodes, 4 GPUs' '0 remarks' 'missing: GPU 0000:43:00.0 is missing' 'rejected: xml-declaration' 'absent.xml: cannot read' \
  'GPU 0 to mlx5_0: PIX 48' 'GPU 1 to mlx5_0: PHB 48' 'unhealthy: differs-from-expected 0000:43:00.0'
