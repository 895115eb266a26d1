# Every figure has its source. † marks a secondary source, (unverified) a figure from memory.
# `speed` is the fastest that a NIC runs. Watts and prices are scaled from estimates.yaml.

connectx-6:
  technologies: [ethernet, infiniband]
  speed: 200G
  source: NVIDIA DGX A100 user guide.

connectx-7:
  technologies: [ethernet, infiniband]
  speed: 400G
  source: NVIDIA DGX H100/H200 user guide.

connectx-8:
  technologies: [ethernet, infiniband]
  speed: 800G
  source: NVIDIA's ConnectX-8 SuperNIC (unverified).

bluefield-3:
  technologies: [ethernet, infiniband]
  speed: 400G
  watts: 75
  source: NVIDIA's BlueField-3 SuperNIC (unverified); watts are its slot's limit, an estimate.

thor-2:
  technologies: [ethernet]
  speed: 400G
  source: Broadcom's BCM57608 (unverified).
