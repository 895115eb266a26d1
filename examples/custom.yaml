# A cluster that exists, from its link list. railfab works out which devices are the servers, and
# the tiers and rails.
version: 1
name: custom
servers: {count: 8, gpus: 2}
backend:
  topology: custom
  links: custom-links.csv
