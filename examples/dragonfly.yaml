# Nine groups of eight switches. Try `groups: clos` and `routing: valiant`.
version: 1
name: dragonfly
servers: {count: 72, gpus: 4, nic_speed: 200G}
backend:
  topology: dragonfly
  switch: {ports: 16, speed: 200G}
  dragonfly: {groups: full-mesh, routing: minimal}
  load_balancing: adaptive
