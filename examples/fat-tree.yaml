# Whole servers on each leaf, with 48 ports down and 16 up.
version: 1
name: fat-tree
servers: {count: 48, model: dgx-h100}
backend:
  topology: fat-tree
  switch: {ports: 64, speed: 400G}
  oversubscription: "3:1"
