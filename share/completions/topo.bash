# shellcheck shell=bash
# Made by share/dev/regenerate.
_topo() {
  local current=${COMP_WORDS[COMP_CWORD]} words=
  case ${COMP_WORDS[1]}:${COMP_WORDS[COMP_CWORD - 1]} in
    detect:--sysroot) words='' ;;
    detect:--probe-timeout) words='' ;;
    detect:--from) words='' ;;
    detect:--name) words='' ;;
    detect:--probe) words='' ;;
    detect:--simulate-soc) words='' ;;
    detect:--gpus) words='' ;;
    detect:--nics) words='' ;;
    detect:--for) words='nccl rccl sccl' ;;
    detect:-f) words='xml json inventory tree paths matrix svg dot' ;;
    detect:--format) words='xml json inventory tree paths matrix svg dot' ;;
    detect:--against) words='' ;;
    detect:--env) words='' ;;
    detect:--conf) words='' ;;
    detect:-o) words='' ;;
    detect:--output) words='' ;;
    dump:--for) words='nccl rccl sccl' ;;
    dump:-f) words='xml json inventory tree paths matrix svg dot' ;;
    dump:--format) words='xml json inventory tree paths matrix svg dot' ;;
    dump:--against) words='' ;;
    dump:--env) words='' ;;
    dump:--conf) words='' ;;
    dump:-o) words='' ;;
    dump:--output) words='' ;;
    trim:--gpus) words='' ;;
    trim:--nics) words='' ;;
    trim:--guest) words='' ;;
    trim:--map) words='' ;;
    trim:--for) words='nccl rccl sccl' ;;
    trim:-f) words='xml json inventory tree paths matrix svg dot' ;;
    trim:--format) words='xml json inventory tree paths matrix svg dot' ;;
    trim:--against) words='' ;;
    trim:--env) words='' ;;
    trim:--conf) words='' ;;
    trim:-o) words='' ;;
    trim:--output) words='' ;;
    validate:--for) words='nccl rccl sccl' ;;
    validate:--against) words='' ;;
    validate:--env) words='' ;;
    validate:--conf) words='' ;;
    validate:--ignore) words='byte-order-mark encoding xml-declaration unsupported-markup tab stray-text wrapped-tag single-quotes unquoted-value space-around-equals malformed-tag comment-start mismatched-tag truncated wrong-version value-too-long too-many-attributes too-many-children too-many-elements no-headroom too-many-nodes older-release host-hash-absent nothing-to-load second-root unknown-element misplaced-element unknown-attribute attribute-repeated attribute-missing device-dropped gpu-function filled-by-some-ranks ignore-unknown number-misread number-impossible entity-literal link-speed-unknown affinity-misread busid-spelling busid-invalid class-misread cpu-unknown cpu-family gcn-unknown newer-hardware busid-repeated dev-repeated rank-repeated net-name-repeated numaid-repeated affinity-overlap host-hash-mixed link-one-way link-uneven link-to-self link-repeated link-target-unknown gpu-and-nic npu-cores npu-mixed slow-switch link-narrow flat-tree narrow-uplink link-unstated no-numa-locality merged-functions port-unused busid-stale net-stale device-omitted numa-mismatch switch-mismatch affinity-mismatch attribute-override dev-pinned device-lost net-doubled net-disconnected nic-misplaced needless-file graph-ignored graph-pattern path-type-unknown channel-count channel-shape channel-gpu-repeated dev-read-as-hex graph-gpu-unknown graph-gpu-missing graph-net-unknown graph-rank-stale hop-worse-than-declared link-oversubscribed link-degraded no-driver port-slow port-down gpu-links-fewer sources-disagree acs-redirect iommu-mode config-in-use config-file-missing differs-from-expected no-gpu unknown-accelerator setting-ignored' ;;
    validate:-f) words='text json sarif github' ;;
    validate:--format) words='text json sarif github' ;;
    validate:-o) words='' ;;
    validate:--output) words='' ;;
    graph-load:--topology) words='' ;;
    graph-load:--for) words='nccl rccl sccl' ;;
    graph-load:--env) words='' ;;
    graph-load:--conf) words='' ;;
    graph-load:--ignore) words='byte-order-mark encoding xml-declaration unsupported-markup tab stray-text wrapped-tag single-quotes unquoted-value space-around-equals malformed-tag comment-start mismatched-tag truncated wrong-version value-too-long too-many-attributes too-many-children too-many-elements no-headroom too-many-nodes older-release host-hash-absent nothing-to-load second-root unknown-element misplaced-element unknown-attribute attribute-repeated attribute-missing device-dropped gpu-function filled-by-some-ranks ignore-unknown number-misread number-impossible entity-literal link-speed-unknown affinity-misread busid-spelling busid-invalid class-misread cpu-unknown cpu-family gcn-unknown newer-hardware busid-repeated dev-repeated rank-repeated net-name-repeated numaid-repeated affinity-overlap host-hash-mixed link-one-way link-uneven link-to-self link-repeated link-target-unknown gpu-and-nic npu-cores npu-mixed slow-switch link-narrow flat-tree narrow-uplink link-unstated no-numa-locality merged-functions port-unused busid-stale net-stale device-omitted numa-mismatch switch-mismatch affinity-mismatch attribute-override dev-pinned device-lost net-doubled net-disconnected nic-misplaced needless-file graph-ignored graph-pattern path-type-unknown channel-count channel-shape channel-gpu-repeated dev-read-as-hex graph-gpu-unknown graph-gpu-missing graph-net-unknown graph-rank-stale hop-worse-than-declared link-oversubscribed link-degraded no-driver port-slow port-down gpu-links-fewer sources-disagree acs-redirect iommu-mode config-in-use config-file-missing differs-from-expected no-gpu unknown-accelerator setting-ignored' ;;
    graph-load:-f) words='text json xml dot' ;;
    graph-load:--format) words='text json xml dot' ;;
    graph-load:-o) words='' ;;
    graph-load:--output) words='' ;;
    diff:--baseline) words='' ;;
    diff:--hosts) words='' ;;
    diff:--ignore) words='missing added moved driver link-speed link-width current-speed current-width gpu-links gpu-model nic-speed nic-state nic-name nic-model gdr numa affinity cpu-model order' ;;
    diff:--for) words='nccl rccl sccl' ;;
    diff:-f) words='text json hosts' ;;
    diff:--format) words='text json hosts' ;;
    diff:-o) words='' ;;
    diff:--output) words='' ;;
    check:--expect) words='' ;;
    check:--for) words='nccl rccl sccl' ;;
    check:--sysroot) words='' ;;
    check:--probe-timeout) words='' ;;
    check:--ignore) words='byte-order-mark encoding xml-declaration unsupported-markup tab stray-text wrapped-tag single-quotes unquoted-value space-around-equals malformed-tag comment-start mismatched-tag truncated wrong-version value-too-long too-many-attributes too-many-children too-many-elements no-headroom too-many-nodes older-release host-hash-absent nothing-to-load second-root unknown-element misplaced-element unknown-attribute attribute-repeated attribute-missing device-dropped gpu-function filled-by-some-ranks ignore-unknown number-misread number-impossible entity-literal link-speed-unknown affinity-misread busid-spelling busid-invalid class-misread cpu-unknown cpu-family gcn-unknown newer-hardware busid-repeated dev-repeated rank-repeated net-name-repeated numaid-repeated affinity-overlap host-hash-mixed link-one-way link-uneven link-to-self link-repeated link-target-unknown gpu-and-nic npu-cores npu-mixed slow-switch link-narrow flat-tree narrow-uplink link-unstated no-numa-locality merged-functions port-unused busid-stale net-stale device-omitted numa-mismatch switch-mismatch affinity-mismatch attribute-override dev-pinned device-lost net-doubled net-disconnected nic-misplaced needless-file graph-ignored graph-pattern path-type-unknown channel-count channel-shape channel-gpu-repeated dev-read-as-hex graph-gpu-unknown graph-gpu-missing graph-net-unknown graph-rank-stale hop-worse-than-declared link-oversubscribed link-degraded no-driver port-slow port-down gpu-links-fewer sources-disagree acs-redirect iommu-mode config-in-use config-file-missing differs-from-expected no-gpu unknown-accelerator setting-ignored' ;;
    check:-f) words='text json line' ;;
    check:--format) words='text json line' ;;
    check:-o) words='' ;;
    check:--output) words='' ;;
    snapshot:--sysroot) words='' ;;
    snapshot:--probe-timeout) words='' ;;
    snapshot:-o) words='' ;;
    snapshot:--output) words='' ;;
    memory:--sysroot) words='' ;;
    memory:--probe-timeout) words='' ;;
    memory:--trace) words='' ;;
    memory:--at) words='peak end' ;;
    memory:-f) words='tree json' ;;
    memory:--format) words='tree json' ;;
    memory:-o) words='' ;;
    memory:--output) words='' ;;
    explain:-f) words='text markdown' ;;
    explain:--format) words='text markdown' ;;
    explain:-o) words='' ;;
    explain:--output) words='' ;;
    detect:*) [[ $current == -* ]] && words='--help --sysroot --probe-timeout --from --name --probe --simulate-soc --gpus --nics --template --for -f --format --policy --against --env --conf -o --output' || words='' ;;
    dump:*) [[ $current == -* ]] && words='--help --for -f --format --policy --against --env --conf -o --output' || words='' ;;
    trim:*) [[ $current == -* ]] && words='--help --gpus --nics --template --guest --map --for -f --format --policy --against --env --conf -o --output' || words='' ;;
    validate:*) [[ $current == -* ]] && words='--help --for --complete --against --fix --env --conf --strict --ignore -f --format -o --output' || words='' ;;
    graph-load:*) [[ $current == -* ]] && words='--help --topology --for --env --conf --strict --ignore -f --format -o --output' || words='' ;;
    diff:*) [[ $current == -* ]] && words='--help --baseline --hosts --strict --ignore --for -f --format -o --output' || words='' ;;
    check:*) [[ $current == -* ]] && words='--help --expect --for --sysroot --probe-timeout --strict --ignore -f --format -o --output' || words='' ;;
    snapshot:*) [[ $current == -* ]] && words='--help --sysroot --probe-timeout --anonymize -o --output' || words='' ;;
    memory:*) [[ $current == -* ]] && words='--help --sysroot --probe-timeout --trace --at -f --format -o --output' || words='' ;;
    explain:*) [[ $current == -* ]] && words='--help -f --format -o --output' || words='byte-order-mark encoding xml-declaration unsupported-markup tab stray-text wrapped-tag single-quotes unquoted-value space-around-equals malformed-tag comment-start mismatched-tag truncated wrong-version value-too-long too-many-attributes too-many-children too-many-elements no-headroom too-many-nodes older-release host-hash-absent nothing-to-load second-root unknown-element misplaced-element unknown-attribute attribute-repeated attribute-missing device-dropped gpu-function filled-by-some-ranks ignore-unknown number-misread number-impossible entity-literal link-speed-unknown affinity-misread busid-spelling busid-invalid class-misread cpu-unknown cpu-family gcn-unknown newer-hardware busid-repeated dev-repeated rank-repeated net-name-repeated numaid-repeated affinity-overlap host-hash-mixed link-one-way link-uneven link-to-self link-repeated link-target-unknown gpu-and-nic npu-cores npu-mixed slow-switch link-narrow flat-tree narrow-uplink link-unstated no-numa-locality merged-functions port-unused busid-stale net-stale device-omitted numa-mismatch switch-mismatch affinity-mismatch attribute-override dev-pinned device-lost net-doubled net-disconnected nic-misplaced needless-file graph-ignored graph-pattern path-type-unknown channel-count channel-shape channel-gpu-repeated dev-read-as-hex graph-gpu-unknown graph-gpu-missing graph-net-unknown graph-rank-stale hop-worse-than-declared link-oversubscribed link-degraded no-driver port-slow port-down gpu-links-fewer sources-disagree acs-redirect iommu-mode config-in-use config-file-missing differs-from-expected no-gpu unknown-accelerator setting-ignored' ;;
  esac
  ((COMP_CWORD == 1)) && words='detect dump trim validate graph-load diff check snapshot memory explain --help --version'
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -o default -F _topo topo
