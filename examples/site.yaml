# A Quantum-2 pod in an air-cooled hall, with room to double. See cables.csv and bom.csv.
version: 1
name: hall-b
servers:
  count: 32
  max_count: 64
  model: dgx-h100
backend:
  preset: quantum-2
site:
  rack_kw: 35
  rack_units: 48
  cooling_kw: 32
  switch_placement: end-of-row
  racks_per_row: 12
  spares: 3%
  electricity_per_kwh: $0.085
  years: 4
