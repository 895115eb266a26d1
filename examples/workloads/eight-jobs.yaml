# Eight jobs of 128 GPUs, each strewn over all four stripes, as a scheduler leaves them after a
# while. Their rings cross the spines and share every leaf's uplinks. Under ECMP they collide; on
# planned paths each runs as if it were alone:
#
#   railfab simulate examples/h100-1024.yaml --workload examples/workloads/eight-jobs.yaml --lb ecmp
#   railfab simulate examples/h100-1024.yaml --workload examples/workloads/eight-jobs.yaml --lb srv6
#
# Placing them keeps that traffic off the spines in the first place:
#
#   railfab place examples/h100-1024.yaml --workload examples/workloads/eight-jobs.yaml
version: 1
jobs:
  - {name: job1, kind: collective, collective: all_reduce, size: 4G, servers: 16, placement: scattered}
  - {name: job2, kind: collective, collective: all_reduce, size: 4G, servers: 16, placement: scattered}
  - {name: job3, kind: collective, collective: all_reduce, size: 4G, servers: 16, placement: scattered}
  - {name: job4, kind: collective, collective: all_reduce, size: 4G, servers: 16, placement: scattered}
  - {name: job5, kind: collective, collective: all_gather, size: 8G, servers: 16, placement: scattered}
  - {name: job6, kind: collective, collective: all_gather, size: 8G, servers: 16, placement: scattered}
  - {name: job7, kind: collective, collective: reduce_scatter, size: 8G, servers: 16, placement: scattered}
  - {name: job8, kind: collective, collective: reduce_scatter, size: 8G, servers: 16, placement: scattered}
