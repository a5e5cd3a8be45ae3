name: One slow NIC holds up a job
description: |
  gpu5's NIC manages a quarter of its rate, and the whole ring runs at that pace
  Every link is nearly idle. Look at the finding, which clears the fabric and names the NIC.
  Cure: --set faults=[], which stands for replacing it.
topology: {kind: leaf-spine, servers: 32, leaf_downlinks: 8}
routing: spray
jobs:
  - {name: train, collective: all-reduce, size: 128MiB, iterations: 2, compute: 2ms}
faults:
  - {kind: slow-nic, node: gpu5, rate: 100Gbps}
