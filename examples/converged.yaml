# Storage and frontend traffic share the backend's switches and NICs. A flow file can name the
# storage nodes:
#
#   railfab simulate examples/converged.yaml --flows examples/checkpoint.csv
version: 1
name: converged
servers: {count: 28, model: dgx-h100}
backend:
  switch: {ports: 64, speed: 400G}
storage: {shared_with: backend, nodes: 8, node_nics: 2}
frontend: {shared_with: backend, nodes: 2}
