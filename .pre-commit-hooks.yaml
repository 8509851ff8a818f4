- id: topo-validate
  name: topo validate
  description: Predicts what NCCL or RCCL does with each topology or graph file.
  language: system
  entry: topo validate --strict --config topo.conf
  types: [xml]
  require_serial: true
