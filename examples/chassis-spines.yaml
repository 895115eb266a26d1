# A leaf for each rack of two servers, under-subscribed, with large spines and a thin core.
version: 1
name: chassis-spines
servers: {count: 96, model: dgx-h100}
backend:
  topology: fat-tree
  switch:
    - {ports: 64, speed: 400G}
    - {ports: 256, speed: 400G}
    - {ports: 64, speed: 400G}
  servers_per_leaf: 2
  servers_per_pod: 48
  spines: 4
  oversubscription: ["1:2", "7:1"]
