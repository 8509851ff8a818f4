groups:
  - name: topo
    rules:
      - alert: TopoNodeFaulty
        expr: topo_findings{severity="error"} > 0
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }}: {{ $labels.rule }} {{ $labels.device }}"
          description: "Run `topo check` on the node, and `topo explain {{ $labels.rule }}`."

      - alert: TopoNodeDegraded
        expr: topo_findings{severity="warning"} > 0
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }}: {{ $labels.rule }} {{ $labels.device }}"
          description: "Run `topo check` on the node, and `topo explain {{ $labels.rule }}`."

      - alert: TopoCouldNotTell
        expr: topo_healthy == 0 and topo_errors == 0
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }}: topo cannot tell whether the node is healthy"

      # For nodes without GPUs, do not install the timer.
      - alert: TopoGpusUnseen
        expr: topo_saw_all_gpus == 0
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }}: topo finds no GPU, or cannot see them all"

      # A check that has never run leaves no file. Narrow node_uname_info to your GPU nodes' job or label.
      - alert: TopoMetricsMissing
        expr: node_uname_info unless on (instance) node_textfile_mtime_seconds{file=~"(.*/)?topo.prom"}
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }}: topo has never written metrics"

      # A check that cannot run leaves the old file, which would go on saying that all is well.
      - alert: TopoMetricsStale
        expr: time() - node_textfile_mtime_seconds{file=~"(.*/)?topo.prom"} > 1800
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }}: topo has written no metrics for half an hour"
