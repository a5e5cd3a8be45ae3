name: a permutation of 2,048 hosts
extends: perm-512.yaml
topology: {servers: 2048, leaf_downlinks: 32}
flows:
  - {pattern: permutation, size: 4096000B}
