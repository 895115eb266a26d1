# Eight racks of 72 GPUs, each one NVLink domain, with a leaf for each rack and rail.
version: 1
name: nvl72
servers: {count: 144, model: gb200-nvl72}
backend:
  topology: rail-optimized
  technology: infiniband
  switch: qm9700
  servers_per_leaf: 18
