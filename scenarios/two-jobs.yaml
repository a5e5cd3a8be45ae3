name: Two jobs share the uplinks
description: |
  Two striped rings each fit the uplinks alone, but not together
  Try --set jobs.b.start=20ms to take turns, or placement=packed for both.
topology: {kind: leaf-spine, servers: 32, leaf_downlinks: 8, oversubscription: "2:1"}
routing: spray
jobs:
  - {name: a, collective: all-reduce, size: 256MiB, gpus: [0-3, 8-11, 16-19, 24-27], placement: striped}
  - {name: b, collective: all-reduce, size: 256MiB, gpus: [4-7, 12-15, 20-23, 28-31], placement: striped}
