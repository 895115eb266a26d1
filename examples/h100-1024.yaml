# Four stripes of 32 servers, so jobs cross the spines. All-to-all then loses a little to ECMP's
# collisions. A ring in order crosses too seldom to collide, and SRv6's header costs it 1%; a ring
# whose servers take turns between stripes does collide, and planned paths win that back:
#
#   railfab compare examples/h100-1024.yaml
#   railfab compare examples/h100-1024.yaml --hosts "$(paste -d, <(seq -f gpu%03g 1 64) <(seq -f gpu%03g 65 128))"
version: 1
name: h100-1024
servers:
  count: 128
  model: dgx-h100
backend:
  topology: rail-optimized
  switch: {ports: 64, speed: 400G}
