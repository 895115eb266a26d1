version: 1
servers: {count: 8, gpus: 2, nics: 2, nic_speed: 400G}
backend: {topology: fat-tree, switch: {ports: 8, speed: 400G}}
