name: An all-to-all over 2 to 1 uplinks, to be tuned
topology: {kind: leaf-spine, servers: 16, leaf_downlinks: 4, oversubscription: "2:1"}
jobs:
  - {name: experts, collective: all-to-all, size: 32MiB}
