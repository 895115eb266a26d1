# Every figure has its source. † marks a secondary source, (unverified) a figure from memory.

# What a spec gets for any key that it and its model leave out.
generic:
  gpus: 8
  nic_speed: 400G
  scale_up: {bandwidth: 450 GB/s, efficiency: 0.822, latency: 600ns}
  pcie_latency: 1us
  nic_latency: 500ns
  source: >-
    An 8-GPU H100 server. NCCL's rings get 370 of NVLink's 450 GB/s (NVIDIA/nccl-tests issue 212);
    other generations are assumed to get the same share. The NVLink and PCIe latencies are those
    of NCCL's tuning model for a ring in the LL protocol (src/graph/tuning.cc, unverified). The
    NIC's is an estimate.

dgx-a100:
  gpus: 8
  nics: 8
  nic_speed: 200G
  scale_up: {bandwidth: 300 GB/s}
  source: NVIDIA DGX A100 user guide.

dgx-h100: &dgx-h100
  gpus: 8
  nics: 8
  nic_speed: 400G
  scale_up: {bandwidth: 450 GB/s}
  source: NVIDIA DGX H100/H200 user guide.

dgx-h200: *dgx-h100

dgx-b200:
  gpus: 8
  nics: 8
  nic_speed: 400G
  scale_up: {bandwidth: 900 GB/s}
  source: NVIDIA DGX B200 user guide.

# A server is one compute tray; 18 make a rack and a domain.
gb200-nvl72:
  gpus: 4
  nics: 4
  nic_speed: 400G
  scale_up: {gpus: 72, bandwidth: 900 GB/s}
  source: NVIDIA DGX SuperPOD reference architecture, GB200.
