#!/usr/bin/env bash
# The hook under the real pre-commit, and the action, each set up as the manual shows.
source "$(dirname "$0")/common.sh"

PATH=$PATH:$root/build/actionlint/bin
need_programs git pre-commit actionlint
export PRE_COMMIT_HOME=$work/cache GIT_CONFIG_GLOBAL=/dev/null
commit_all() { git add -A && git -c user.name=test -c user.email=test@example.invalid commit -q -m "$1"; }
# Writes a file from the manual's block that starts with its name.
from_manual() { sed -n "\|^# $1\$|,/^\`\`\`/p" "$root/docs/validate.md" | sed '$d' | grep . >"$1"; }

git init -q hooks
(cd hooks && cp "$root/.pre-commit-hooks.yaml" . && commit_all hooks && git tag v0.3.0)

git init -q site
cd site
mkdir -p topologies .github/workflows
printf '%s\n' out err >.gitignore
from_manual topo.conf
from_manual .pre-commit-config.yaml
sed -i "s|repo: .*|repo: $work/hooks|" .pre-commit-config.yaml
from_manual .github/workflows/topologies.yml
cp "$root/share/examples/cloud-template.xml" 'topologies/a node.xml'
echo '<project/>' >pom.xml
exits 0 pre-commit install
exits 0 commit_all sound
holds err 'topo validate' Passed

# With the action in the repository itself, actionlint also holds the workflow's inputs against it.
exits 0 actionlint
cp "$root/action.yml" .
sed -i 's|uses: .*/topo@.*|uses: ./|' .github/workflows/topologies.yml
exits 0 actionlint
sed -i 's/path:/folder:/' .github/workflows/topologies.yml
exits 1 actionlint
holds out '"folder" is not defined'

step=$(sed '1,/run: |/d' action.yml)
export TOPO_PATH=topologies TOPO_CONFIG=topo.conf
exits 0 bash -eo pipefail -c "$step"

cp "$root/share/examples/mistakes.xml" topologies
exits 1 commit_all faulty
holds err 'NCCL 2.27.7 rejects an XML declaration'
exits 1 bash -eo pipefail -c "$step"
holds out '::error file=topologies/mistakes.xml,line=1' 'NCCL 2.27.7'
