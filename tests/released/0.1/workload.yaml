version: 1
jobs:
  - {name: ring, kind: collective, collective: all_reduce, size: 1G, hosts: "gpu[001,003]"}
  - {name: exchange, kind: collective, collective: alltoall, size: 64M, hosts: "gpu[002,004]", repeat: 2}
