# What do fewer uplinks save, what do they cost a job, and how much does load balancing win back?
#
#   railfab sweep examples/studies/oversubscription.yaml -o out/oversubscription
version: 1
spec: ../h100-1024.yaml
set:
  trials: 4
vary:
  backend.oversubscription: ["1:1", "3:1", "7:1"]
  lb: [ecmp, spray]
workloads:
  - {name: all_reduce, collective: all_reduce, size: "1M:8G", placement: scattered}
  - {name: alltoall, collective: alltoall}
  - {name: llama, workload: ../workloads/llama-70b.yaml}
seeds: [1, 2]
