# Writes topo's metrics on each node, for the node exporter's text-file collector.
# It runs the topo that is installed on the host, inside the host's own root, so that it sees the host's network
# interfaces, devices, vendor libraries and /etc/topo/check.conf. A pod's own /sys would show no interface.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: topo
spec:
  selector:
    matchLabels:
      app: topo
  template:
    metadata:
      labels:
        app: topo
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 5
      tolerations:
        - operator: Exists
      containers:
        - name: topo
          image: busybox:1.36
          # With an empty environment, topo takes itself to be on the host.
          command: ["chroot", "/host", "/usr/bin/env", "-i", "PATH=/usr/local/bin:/usr/bin:/bin", "sh", "-c"]
          args:
            - |
              while :; do
                if [ -e /etc/topo/check.conf ]; then set -- --config /etc/topo/check.conf; else set --; fi
                topo check "$@" --format prometheus --output /var/lib/prometheus/node-exporter/topo.prom
                sleep 300
              done
          securityContext:
            # The GPUs' device files and the bridges' ACS settings need it.
            privileged: true
          resources:
            requests:
              cpu: 10m
              memory: 64Mi
          volumeMounts:
            - name: root
              mountPath: /host
              readOnly: true
              mountPropagation: HostToContainer
            - name: metrics
              mountPath: /host/var/lib/prometheus/node-exporter
      volumes:
        - name: root
          hostPath:
            path: /
        - name: metrics
          hostPath:
            path: /var/lib/prometheus/node-exporter
            type: DirectoryOrCreate
