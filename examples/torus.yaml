# No switches: each of 64 accelerators has six links and forwards for its neighbours. Add a
# `switch` for a torus of switches.
version: 1
name: torus
servers: {count: 16, gpus: 4, nic_speed: 400G, scale_up: {gpus: 1}}
backend:
  topology: torus
  torus: {shape: 4x4x4}
