# Every figure has its source. † marks a secondary source, (unverified) a figure from memory.
# A medium with a `fibre` is a pair of modules; one without is an assembly with fixed ends.
# `ends` are by the speed of the cage, and other speeds scale from the nearest.
# Every price is a placeholder: one seller's (luxoptx.com) where the source says so, else an estimate.

twisted-pair:
  reach: 100m
  fastest_cage: 10G
  ends:
    10G: {watts: 0, price: 0 (placeholder)}
  cable_price: 3 (placeholder)
  price_per_metre: 0.5 (placeholder)
  source: Category 6A, for management ports; 10GBASE-T's reach (unverified).

dac:
  reach: 3m
  most_legs: 8
  fastest_lane: 100G
  ends:
    800G: {watts: 0.1, price: 60 (placeholder)}
  price_per_metre: 20 (placeholder)
  source: NVIDIA's LinkX documents, which list no DAC for 200G lanes.

acc:
  reach: 5m
  most_legs: 4
  ends:
    800G: {watts: 1.5, price: 200 (placeholder)}
  price_per_metre: 20 (placeholder)
  source: Linear active copper, in NVIDIA's LinkX documents.

aec:
  reach: 7m
  most_legs: 4
  ends:
    800G: {watts: 10, price: 400 (placeholder)}
  price_per_metre: 20 (placeholder)
  source: Retimed copper (unverified).

aoc:
  reach: 30m
  most_legs: 4
  fastest_lane: 100G
  ends:
    800G: {watts: 17, price: 850 (placeholder)}
    400G: {watts: 9, price: 475 (placeholder)}
  price_per_metre: 5 (placeholder)
  source: The watts of multimode modules. The reach is an estimate.

multimode:
  fibre: multimode-mpo
  reach: 50m
  most_legs: 8
  fastest_lane: 100G
  ends:
    800G: {watts: 17, price: 1000 (placeholder)}
    400G: {watts: 9, price: 600 (placeholder)}
  cable_price: 50 (placeholder)
  price_per_metre: 1 (placeholder)
  source: NVIDIA's LinkX documents. The 400G and fibre prices are the seller's.

dr-100m:
  family: single-mode
  fibre: single-mode-mpo
  reach: 100m
  most_legs: 8
  ends:
    800G: {watts: 17, price: 1100 (placeholder)}
    400G: {watts: 9, price: 700 (placeholder)}
  cable_price: 50 (placeholder)
  price_per_metre: 1 (placeholder)
  source: NVIDIA's LinkX documents; the 400G watts are multimode's. Prices are the seller's.

dr-500m:
  family: single-mode
  fibre: single-mode-mpo
  reach: 500m
  most_legs: 8
  ends:
    800G: {watts: 17, price: 1400 (placeholder)}
    400G: {watts: 9, price: 800 (placeholder)}
  cable_price: 50 (placeholder)
  price_per_metre: 1 (placeholder)
  source: NVIDIA's LinkX documents; the 400G watts are multimode's. Prices are the seller's.

fr4:
  family: single-mode
  fibre: single-mode-lc
  reach: 2km
  ends:
    800G: {watts: 17, price: 1700 (placeholder)}
  cable_price: 20 (placeholder)
  price_per_metre: 0.5 (placeholder)
  source: NVIDIA's LinkX documents; it cannot be split. Watts are DR's. The price is the seller's.

lr4:
  family: single-mode
  fibre: single-mode-lc
  reach: 10km
  ends:
    800G: {watts: 18, price: 3500 (placeholder)}
  cable_price: 20 (placeholder)
  price_per_metre: 0.5 (placeholder)
  source: The reach (unverified). Watts are an estimate.

# So that any distance and any breakout has a medium.
dwdm:
  family: single-mode
  fibre: dwdm-channel
  reach: 10000km
  most_legs: 64
  ends:
    800G: {watts: 30, price: 12000 (placeholder)}
  cable_price: 5000 (placeholder)
  source: An estimate of coherent optics on a line system. The route itself is not priced.

lpo:
  optional: true
  fibre: single-mode-mpo
  reach: 500m
  most_legs: 8
  fastest_lane: 100G
  ends:
    800G: {watts: 8.5, price: 800 (placeholder)}
  cable_price: 50 (placeholder)
  price_per_metre: 1 (placeholder)
  source: Linear pluggable optics; watts†, the reach (unverified). The price is the seller's.

lro:
  optional: true
  fibre: single-mode-mpo
  reach: 500m
  most_legs: 8
  ends:
    800G: {watts: 12.5, price: 950 (placeholder)}
  cable_price: 50 (placeholder)
  price_per_metre: 1 (placeholder)
  source: Linear receive optics; an estimate, between LPO and DR.
