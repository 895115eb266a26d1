# Where a model gives no figure, it is scaled from these. † marks a secondary source.

# Of 8 GPUs.
server:
  units: 8
  watts: 10200
  price: 300,000 (placeholder)
  source: The height and watts† of a DGX H100. The price is an estimate.

# Of 400G.
nic:
  watts: 25
  price: 1,500 (placeholder)
  source: An estimate.

# Of 51.2 Tb/s.
switch:
  units: 2
  watts: 940
  buffer: 165MB
  price: 150,000 (placeholder)
  source: >-
    The height and watts† of an SN5600 and the buffer of a 7060X6. The price is the low end of one
    seller's $150k to $250k (luxoptx.com), which is nearest to the $4.39k an endpoint of arXiv
    2505.09343, Table 3.

# What a rack's power budget allows for each 800G of a switch's ports.
cage:
  watts: 18
  source: The most that a cage of an SN5600 supplies (NVIDIA SN5000 manual).

# A host without GPUs.
node:
  units: 2
  watts: 1000
  price: 30,000 (placeholder)
  source: An estimate.

rack:
  units: 48
  price: 5,000 (placeholder)
  source: An estimate.

# For 32 trunks, with its tails to the switches.
shuffle-box:
  price: 3,000 (placeholder)
  source: An estimate.
