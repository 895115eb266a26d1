# For 'railfab failures'. The rates only show the form: put in your own fleet's.
version: 1
name: reliability
servers:
  count: 64
  gpus: 8
  nics: 8
  nic_speed: 400G
backend:
  topology: rail-optimized
  switch: {ports: 64, speed: 400G}
storage:
  nics: 2
  nodes: 4
  switch: {ports: 64, speed: 200G}
reliability:
  failures_per_year: # of one component
    gpu: 0.05
    nic: 0.01
    link: 0.005
    server: 0.1
    leaf: 0.02
    spine: 0.02
    service: 0.5
  checkpoint_interval: 30min
  restart_time: 10min
  shared_services:
    - {name: scheduler}
    - {name: coolant-loop-a, servers: "gpu[001-032]"}
