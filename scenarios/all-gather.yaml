name: All-gather on ten H100 servers
description: |
  The cluster whose nccl-tests times are in docs/validation.md
  `rocesim export all-gather.h5 --as nccl-tests` prints the result as that tool would.
  Try --set jobs.0.size=32MiB, where latency rules, and --set server.nic_locality=remote.
topology: {kind: rail, servers: 10, leaf_downlinks: 16}
server: {model: hgx-h100}
nic: {model: connectx-7}
routing: spray
jobs:
  - {name: gather, collective: all-gather, size: 512MiB}
