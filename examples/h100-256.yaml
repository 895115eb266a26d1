# 32 servers with 8 H100s and 8 x 400G NICs each. A rail fits one leaf, so with PXN no collective
# crosses a spine.
version: 1
name: h100-256
servers:
  count: 32
  gpus: 8
  nics: 8
  nic_speed: 400G
backend:
  topology: rail-optimized
  switch: {ports: 64, speed: 400G}
