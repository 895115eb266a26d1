# Storage, frontend and management networks beside the backend.
version: 1
name: four-networks
servers: {count: 64, model: dgx-h100}
backend:
  switch: {ports: 64, speed: 400G}
storage:
  switch: {ports: 64, speed: 400G}
  nic_speed: 200G
  bandwidth_per_gpu: 4 GB/s   # gives 2 NICs a server, and the storage nodes
  node_nics: 4
frontend:
  switch: {ports: 32, speed: 100G}
  nics: 1
  nodes: 4
  oversubscription: "3:1"
management:
  switch: {ports: 48, speed: 1G}
  nics: 1
  oversubscription: "11:1"
