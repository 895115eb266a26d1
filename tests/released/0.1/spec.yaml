# A spec of release 0.1, with every section. Never edit this folder: later releases must read it.
version: 1
name: released
servers:
  model: our-server
  count: 4
  max_count: 6
  gpus: 2
  nics: 2
  nic_speed: 400G
  names: "gpu[001-006]"
  scale_up: {gpus: 2, bandwidth: 450 GB/s}
backend:
  topology: fat-tree
  switch: our-switch
  oversubscription: "1:1"
  technology: ethernet
  load_balancing: ecmp
  tiers: 2
  os: linux
  frr_version: 8.4
  overlay: none
storage: {switch: {ports: 16, speed: 200G}, technology: infiniband, nics: 1, nic_speed: 200G, nodes: 2}
frontend: {switch: {ports: 32, speed: 100G}, nics: 1, nodes: 1}
management: {switch: {ports: 48, speed: 1G}, nics: 1}
site: {rack_kw: 35, rack_units: 48, switch_placement: middle-of-row}
catalog:
  servers:
    our-server: {like: dgx-h100, units: 6, watts: 9.5kW}
  switches:
    our-switch: {like: tomahawk-5, ports: 8, speed: 400G, breakouts: [2x200G]}
  prices: prices.csv
nccl: {version: 2.27, env: {NCCL_IB_QPS_PER_CONNECTION: 2}}
reliability:
  failures_per_year: {gpu: 0.05, spine: 0.02}
  checkpoint_interval: 30min
  restart_time: 10min
tenants:
  - {name: research, servers: "gpu[001,003]"}
  - {name: product, servers: "gpu[002,004]"}
qos:
  classes:
    collective: {dscp: 24, priority: 3, share: 70%}
  watchdog: {detect: 300ms, restore: 400ms}
paths: {headend: nic, sid_block: "fcbb:bb01::/32"}
hosts:
  interfaces: [ens1np0, ens2np0]
  rdma_devices: "mlx5_[0-1]"
addressing: {loopbacks: 172.30.0.0/24, asns: 64512-65534}
inventory: {file: inventory.csv, subnet: 192.168.0.0/20, url: "http://192.168.0.1/railfab"}
naming: {spine: "top{number:02}"}
infiniband: {guids: guids.csv}
extra_config:
  - {file: frr.conf, role: leaf, lines: log timestamp precision 3}
acceptance:
  regression: 4%
  waivers:
    - {gate: failure, reason: drills wait for the second power feed}
monitoring:
  match: {cluster: released-pod}
