# Four stripes of 32 servers. Jobs that span stripes cross the spines, where ECMP's collisions cost
# bandwidth and planned paths win it back:
#
#   railfab compare examples/h100-1024.yaml
version: 1
name: h100-1024
servers:
  count: 128
  model: dgx-h100
backend:
  topology: rail-optimized
  switch: {ports: 64, speed: 400G}
