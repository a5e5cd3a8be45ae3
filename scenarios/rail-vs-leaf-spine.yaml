name: Rails against a plain leaf-spine
description: |
  On rails, PXN keeps an all-to-all off the spines, so 4:1 costs nothing
  Try --set topology.kind=leaf-spine, which has the same switches and links,
  and --set jobs.0.pxn=false.
topology: {kind: rail, servers: 16, leaf_downlinks: 16, oversubscription: "4:1"}
server: {model: hgx-h100}
nic: {model: connectx-7}
routing: spray
jobs:
  - {name: experts, collective: all-to-all, size: 64MiB}
