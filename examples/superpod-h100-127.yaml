# NVIDIA's DGX H100 SuperPOD of four scalable units, from its reference architecture (Network
# Fabrics, Table 4): 32 leaves and 16 spines. The 128th server gives way to the fabric manager.
version: 1
name: DGX H100 SuperPOD
servers:
  count: 127
  model: dgx-h100
backend:
  topology: rail-optimized
  technology: infiniband
  switch: qm9700
