#!/usr/bin/env bash
# The committed files that are made from the source are up to date, and work.
source "$(dirname "$0")/common.sh"

need_programs xmllint groff zsh
"$root/share/dev/regenerate" "$bin" "$work/fresh"
(cd fresh && find . -type f -exec diff -uN "$root/{}" {} \; >../stale)
[[ ! -s stale ]] || { cat stale && echo 'run share/dev/regenerate' && exit 1; }

schema=$root/share/schema/topo.xsd
xmllint --noout --schema "$schema" "$root"/share/examples/{node,graph,cloud-template}.xml
exits 3 xmllint --noout --schema "$schema" "$root/share/examples/mistakes.xml"

exits 0 groff -man -ww -z "$root/share/man/topo.1"
[[ ! -s err ]]
zsh -n "$root/share/completions/_topo"

# shellcheck source=/dev/null
source "$root/share/completions/topo.bash"
completes() {
  COMP_WORDS=(topo "$@")
  COMP_CWORD=$#
  _topo || true
  echo "${COMPREPLY[*]}"
}
[[ $(completes gr) == graph-load ]]
[[ $(completes validate --com) == --complete ]]
[[ $(completes dump -f ma) == matrix ]]
[[ $(completes explain link-on) == link-one-way ]]
