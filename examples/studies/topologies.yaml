# Whole designs side by side, each with and without a failed spine.
#
#   railfab sweep examples/studies/topologies.yaml -o out/topologies
version: 1
spec: ../h100-256.yaml
set:
  trials: 4
designs:
  - {name: fat-tree, backend.topology: fat-tree}
  - {name: rails, backend.topology: rail-optimized}
  - {name: thin fat-tree, backend.topology: fat-tree, backend.oversubscription: "3:1"}
vary:
  fail: [null, spine01]
workloads: [all_reduce, alltoall]
