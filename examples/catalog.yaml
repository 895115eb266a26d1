# Your own hardware and prices. All of these figures are made up.
version: 1
name: own-hardware
servers:
  count: 64
  model: our-hgx
backend:
  preset: tomahawk-5
  switch: our-th5
  media: [lpo]
site:
  stock_lengths: [5m, 20m]
catalog:
  servers:
    our-hgx: {like: dgx-h100, units: 6, watts: 9.5kW, nics_per_cage: 1}
  switches:
    our-th5: {like: tomahawk-5, breakouts: [2x400G], units: 2, watts: 850}
  prices: prices.csv
