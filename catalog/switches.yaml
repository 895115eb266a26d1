# Every figure has its source. † marks a secondary source, (unverified) a figure from memory.
# Breakouts are the legal ones, which are not always the port's bandwidth divided.
# Watts are without optics. What an entry leaves out, the price always, is scaled by bandwidth
# from estimates.yaml.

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
  units: 2
  watts: 940
  buffer: 158MB
  source: NVIDIA SN5000 manual; SONiC's Mellanox-SN5600 port files; watts†.

sn5640:
  technology: ethernet
  ports: 64
  speed: 800G
  breakouts: [2x400G, 4x200G, 8x100G]
  source: NVIDIA SN5000 manual, for 512x100G; the other breakouts (unverified).

7060x6-64pe:
  technology: ethernet
  ports: 64
  speed: 800G
  breakouts: [2x400G, 4x200G]
  units: 2
  buffer: 165MB
  source: SONiC's Arista 7060X6 files; 4x200G and the latency (unverified).

7060x6-64pe-b:
  technology: ethernet
  ports: 64
  speed: 800G
  breakouts: [2x400G, 4x200G, 8x100G]
  units: 2
  buffer: 165MB
  source: SONiC's Arista-7060X6-64PE-B files; 4x200G and the latency (unverified).

qfx5240-64od:
  technology: ethernet
  ports: 64
  speed: 800G
  breakouts: [2x400G]
  units: 2
  buffer: 165MB
  source: netbox-community/devicetype-library; the buffer†.

tomahawk-4:
  technology: ethernet
  ports: 64
  speed: 400G
  lane_speed: 50G
  buffer: 112MB
  source: Any switch on Broadcom's Tomahawk 4†; the lanes (unverified).

tomahawk-5:
  technology: ethernet
  ports: 64
  speed: 800G
  source: Any switch on Broadcom's Tomahawk 5†.

tomahawk-6:
  technology: ethernet
  ports: 64
  speed: 1600G
  lane_speed: 200G
  source: Any switch on Broadcom's Tomahawk 6, as 512 lanes of 200G†.

7800r4:
  technology: ethernet
  ports: 576
  speed: 800G
  breakouts: [2x400G]
  units: 32
  buffer: 256GB
  latency: 4us
  source: Arista's largest 7800R4 (unverified). The deep buffer's size and the latency are estimates.

chassis-spine:
  technology: ethernet
  ports: 512
  speed: 400G
  units: 16
  watts: 11280
  latency: 2100ns
  price: 1,800,000 (placeholder)
  source: >-
    An estimate, of no product: a Clos of twelve 51.2 Tb/s chips in one box, three on each path.

qm9700:
  technology: infiniband
  ports: 64
  speed: 400G
  breakouts: [2x200G]
  ports_per_cage: 2
  units: 1
  watts: 747
  source: NVIDIA DGX SuperPOD reference architecture, H100; the breakout and watts (unverified).

q3400:
  technology: infiniband
  ports: 144
  speed: 800G
  breakouts: [1x400G]
  ports_per_cage: 2
  lane_speed: 200G
  units: 4
  watts: 4408
  source: >-
    NVIDIA's Quantum-X800. Watts are an estimate: its 7,000 at most†, less 36 for each of 72 modules.
    A port at 400G (unverified).
