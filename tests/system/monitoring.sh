#!/usr/bin/env bash
# The metrics and the recipes for Prometheus, systemd, NHC and node-problem-detector, as they are shipped.
source "$(dirname "$0")/common.sh"

PATH=$PATH:$root/build/promtool
need_programs promtool systemd-analyze jq
recipes=$root/share/recipes
make_fleet
topo detect --sysroot trees/n1 -o good.xml
printf '%s\n' "sysroot = $work/trees/n1" "expect = $work/good.xml" >sound.conf
sed 's|trees/n1|trees/n3|' sound.conf >faulty.conf
sed 's|good.xml|absent.xml|' faulty.conf >unknown.conf

# The service's own command writes metrics that promtool accepts, whatever a port is called.
exits 0 systemd-analyze verify "$recipes"/systemd/*
[[ ! -s err ]]
mv trees/n3/sys/class/infiniband/mlx5_2 trees/n3/sys/class/infiniband/$'a"b\\c\td\xff'
service=$(sed -n 's/^ExecStart=//p' "$recipes/systemd/topo-metrics.service")
export TOPO_METRICS=$work/topo.prom
TOPO_CONFIG=sound.conf exits 0 sh -c "${service//\$\$/\$}"
holds topo.prom 'topo_healthy 1'
TOPO_CONFIG=mistyped.conf exits 2 sh -c "${service//\$\$/\$}"
holds err mistyped.conf
TOPO_CONFIG=faulty.conf exits 1 sh -c "${service//\$\$/\$}"
holds topo.prom 'topo_healthy 0' 'topo_findings{rule="differs-from-expected",severity="error",device="0000:24:00.0"} 1' 'port="a\"b'
promtool check metrics <topo.prom
[[ -z $(grep -v '^#' topo.prom | sed 's/ [^ ]*$//' | sort | uniq -d) ]]

# The alerts fire on those very series, and on nothing else.
cp "$recipes/prometheus/topo-alerts.yml" .
exits 0 promtool check rules topo-alerts.yml
alerts_for() {
  jq -Rn --argjson alerts "$1" '{rule_files: ["topo-alerts.yml"], tests: [{interval: "1m",
    input_series: [inputs | select(startswith("#") | not) | capture("(?<series>.*) (?<value>[^ ]*)$") | {series, values: "\(.value)+0x90"}],
    promql_expr_test: [{expr: "group by (alertname) (ALERTS{alertstate=\"firing\"})", eval_time: "80m",
      exp_samples: [$alerts[] | {labels: "{alertname=\"\(.)\"}", value: 1}]}]}]}' >alerts.yml
  exits 0 promtool test rules alerts.yml
}
grep -v 'severity="warning"' topo.prom | alerts_for '["TopoNodeFaulty"]'
topo check trees/n1 -f prometheus | alerts_for '[]'
topo check trees/n3 -f prometheus | alerts_for '["TopoNodeDegraded"]'
printf '%s\n' 'topo_healthy 0' 'topo_errors 0' 'node_textfile_mtime_seconds{file="/a/topo.prom"} 0' | alerts_for '["TopoCouldNotTell", "TopoMetricsStale"]'
echo 'topo_saw_all_gpus 0' | alerts_for '["TopoGpusUnseen"]'
printf '%s\n' 'node_uname_info{instance="a"} 1' 'node_textfile_mtime_seconds{instance="b",file="topo.prom"} 9000' | alerts_for '["TopoMetricsMissing"]'
printf '%s\n' 'node_uname_info{instance="a"} 1' 'node_textfile_mtime_seconds{instance="a",file="topo.prom"} 9000' | alerts_for '[]'

# NHC is not in Debian, so these two stand in for its own functions.
die() { echo "die $*"; }
log() { echo "log $*"; }
# shellcheck source=/dev/null
source "$recipes/nhc/topo.nhc"
TOPO_CONFIG=sound.conf exits 0 check_topo
[[ ! -s out ]]
TOPO_CONFIG=faulty.conf exits 1 check_topo
holds out 'die 1 topo: differs-from-expected: '
TOPO_CONFIG=unknown.conf exits 0 check_topo
holds out 'log topo could not check this node (status 2)' absent.xml
TOPO_CONFIG=mistyped.conf exits 0 check_topo
holds out 'log topo could not check this node (status 2)' mistyped.conf

plugin=$(jq -r '.rules[0].path' "$recipes/kubernetes/topo-monitor.json")
for verdict in '0 sound ok' '1 faulty differs-from-expected' '2 unknown error' '2 mistyped mistyped.conf'; do
  read -r status config word <<<"$verdict"
  TOPO_CONFIG=$config.conf exits "$status" "${plugin/\/usr\/share\/topo/$root/share}"
  holds out "$word"
  (($(wc -c <out) <= 80))
done
