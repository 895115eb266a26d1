# Scattered jobs meet on the spines. One has a late rank, and one repeats for as long as the
# others run.
#
#   railfab simulate examples/h100-1024.yaml --workload examples/workloads/neighbours.yaml
#   railfab compare examples/h100-1024.yaml --workload examples/workloads/neighbours.yaml --vary lb=ecmp,srv6,spray
version: 1
jobs:
  - {name: big, kind: collective, collective: all_reduce, size: 8G, servers: 64, placement: scattered}
  - name: late
    kind: collective
    collective: all_gather
    size: 4G
    servers: 32
    placement: scattered
    late: {rank: 5, by: 2ms}
  - name: noisy
    kind: collective
    collective: reduce_scatter
    size: 1G
    placement: scattered
    repeat: auto
