# Each NIC is two 200G ports on two leaves, so a leaf can fail without stopping a job. A leaf
# carries two rails, and has room to grow.
version: 1
name: dual-homed
servers: {count: 40, max_count: 64, model: dgx-h100, nic_ports: 2}
backend:
  topology: rail-optimized
  rails_per_leaf: 2
  switch: {ports: 64, speed: 400G}
