name: 512 GPUs at 4:1
description: |
  64 servers of 8 x 400G NICs on eight leaves, with 16 uplinks each
  The packed ring hardly uses the uplinks. Try --set jobs.train.placement=striped,
  --set topology.leaf_uplinks=64, and --set routing=ecmp to see hash collisions.
topology:
  kind: leaf-spine
  servers: 64
  gpus_per_server: 8
  link_rate: 400Gbps
  leaf_downlinks: 64
  leaf_uplinks: 16
routing: spray
ecn: {kmin: 950KB, kmax: 3000KB, pmax: 7%}
jobs:
  - {name: train, collective: all-reduce, size: 1GiB}
