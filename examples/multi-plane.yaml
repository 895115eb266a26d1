# Each 800G NIC is four 200G links, each to a fabric of its own. Super-spines join the planes.
version: 1
name: multi-plane
servers: {count: 96, gpus: 4, nic_speed: 800G, scale_up: {bandwidth: 900 GB/s}}
backend:
  topology: fat-tree
  switch: {ports: 128, speed: 200G}
  planes: 4
  super_spines: "7:1"
  load_balancing: spray
