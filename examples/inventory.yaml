# Management addresses, DHCP and SONiC's first boot, from a list of serial numbers and MACs:
#   railfab render examples/inventory.yaml -o out
# After a leaf's row has changed, this prints the steps to replace it:
#   railfab render examples/inventory.yaml -o next --since out
version: 1
name: inventory
servers: {count: 16, max_count: 32, gpus: 8, nics: 8, nic_speed: 400G}
backend:
  topology: fat-tree
  switch: sn5600
  os: sonic
inventory:
  file: inventory.csv
  subnet: 192.168.0.0/20
  url: http://192.168.0.1/railfab    # where a web server has the output folder
