name: topo validate
description: Predicts what NCCL or RCCL does with each topology or graph file, and annotates what it finds.
inputs:
  path:
    description: A file, or a directory that is searched for *.xml
    default: .
  config:
    description: The file of options that names the release, such as "for = nccl-2.27.7"
    default: topo.conf
runs:
  using: composite
  steps:
    # A runner without topo builds it from the action's own sources.
    - shell: bash
      env:
        TOPO_PATH: ${{ inputs.path }}
        TOPO_CONFIG: ${{ inputs.config }}
      run: |
        topo=$(command -v topo || echo "$GITHUB_ACTION_PATH/share/dev/run")
        "$topo" validate --strict --format github --config "$TOPO_CONFIG" -- "$TOPO_PATH"
