# Every figure has its source. † marks a secondary source, (unverified) a figure from memory.
# Breakouts are the legal ones, which are not always the port's bandwidth divided.

# What a switch gets for any key that the spec and its model leave out.
generic-ethernet:
  latency: 700ns
  source: The latency of Arista's 7060X6 (unverified).

generic-infiniband:
  latency: 150ns
  source: The latency of NVIDIA's QM9700†.

sn5600:
  technology: ethernet
  ports: 64
  speed: 800G
  # 8x100G disables the next cage, so it gives no more links than 4x100G.
  breakouts: [2x400G, 4x200G, 4x100G]
  source: NVIDIA SN5000 manual; SONiC's Mellanox-SN5600 port files.

qm9700:
  technology: infiniband
  ports: 64
  speed: 400G
  breakouts: [2x200G]
  source: NVIDIA DGX SuperPOD reference architecture, H100; the breakout (unverified).
