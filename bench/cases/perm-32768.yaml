name: a permutation of 32,768 GPUs in three tiers
extends: perm-512.yaml
topology: {servers: 4096, gpus_per_server: 8, tiers: 3, leaf_downlinks: 64, leaves_per_pod: 64}
switch: {buffer: 160MiB}
flows:
  - {pattern: permutation, size: 1MB}
