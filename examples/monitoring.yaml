# A cluster that shares its Prometheus with others, and whose series are not all named as usual.
#   railfab render examples/monitoring.yaml --target prometheus -o out
version: 1
name: pod-a
servers: {count: 16, gpus: 8, nics: 8, nic_speed: 400G}
backend:
  switch: {ports: 64, speed: 400G}
  os: sonic
# The exporters name ports as the servers do.
hosts:
  rdma_devices: "mlx5_[0-7]"
  interfaces: "rail[0-7]"
monitoring:
  match: {cluster: pod-a}
  labels:
    gpu_host: Hostname # under Kubernetes, `instance` is a pod's address
  metrics:
    gpu_clock_reasons: DCGM_FI_DEV_CLOCK_THROTTLE_REASONS # its older name
    queue_watermark:
      match: {queue: "{priority}", type: user, watermark: shared}
