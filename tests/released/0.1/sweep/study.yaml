# results.db is as a stopped sweep leaves it: seed 1 is there, and its last point has failed.
version: 1
spec: pod.yaml
set: {trials: 2, env: {NCCL_MIN_CTAS: 4}}
designs:
  - {name: thin, backend.oversubscription: "3:1"}
vary:
  fail: [null, gpu001]
workloads:
  - {name: exchange, collective: alltoall, size: "512M:1G"}
seeds: 1-2
