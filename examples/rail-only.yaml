# One switch for each rail and no spines. Traffic changes rails over NVLink, so a failed NIC or
# leaf stops the job. Compare it with a way round:
#
#   railfab failures examples/rail-only.yaml --set backend.thin_spine=15:1
version: 1
name: rail-only
servers: {count: 60, model: dgx-h100}
backend:
  topology: rail-only
  switch: {ports: 64, speed: 400G}
