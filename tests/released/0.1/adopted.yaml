# Adopted by `railfab init --from`. Check what is marked ASSUMED.
#
# Inferred:
# - The servers are the hosts with 1 NIC of 1 link. Ranks follow their names, and rails their ports'
#   names: gpu010.
#
# Not seen:
# - There is no `nvidia-smi topo -m` and no XML of NCCL's, so a server is assumed to have 1 GPU,
#   joined as H100s are.
# - Switch models, load balancing, QoS, addresses and ASNs are railfab's defaults, not the site's.
version: 1
name: "adopted"

servers:
  count: 1
  names: "gpu010"            # in rank order
  nics: 1                    # 1 link each
  nic_speed: 400G            # seen
  gpus: 1                    # ASSUMED from the NICs

hosts:
  rdma_devices: [mlx5_10]    # in rail order

backend:
  topology: custom           # as it is cabled
  technology: infiniband
  # switch: {ports: 64, speed: 400G}   # or a catalogue name; cables do not show it
  links: 'adopted-links.csv'
