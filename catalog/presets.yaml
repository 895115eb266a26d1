# What is sold together. Each is a set of a network's keys, and keys beside `preset` override it.
# (unverified) marks what is from memory.

quantum-2:
  technology: infiniband
  switch: {model: qm9700}
  nic: connectx-7
  media: [dac, acc, multimode, single-mode]
  load_balancing: adaptive
  in_network_reduction: sharp
  source: NVIDIA DGX SuperPOD reference architecture, H100; NVIDIA's LinkX documents.

spectrum-x:
  technology: ethernet
  switch: {model: sn5600}
  nic: bluefield-3
  media: [dac, acc, multimode, single-mode]
  load_balancing: adaptive
  in_network_reduction: none
  source: NVIDIA's Spectrum-X (unverified); NVIDIA's LinkX documents.

tomahawk-5:
  technology: ethernet
  switch: {model: 7060x6-64pe}
  nic: thor-2
  media: [dac, aec, aoc, multimode, single-mode]
  load_balancing: ecmp
  in_network_reduction: none
  source: >-
    One common build on Broadcom's chip (unverified). The chip can also move flowlets, which is not
    modelled.
