name: One spine with a small MTU
description: |
  spine1 was left at an MTU of 1500, so small messages pass and large ones hashed to it never do
  Look at which flows finish, and at the half minute that the others take to give up.
  Cure: --set overrides.0.switch.mtu=9216.
topology: {kind: leaf-spine, servers: 8, leaf_downlinks: 4}
overrides:
  - {node: spine1, switch: {mtu: 1500}}
flows:
  - {name: pings, from: 0-3, to: 4-7, size: 64B}
  - {name: writes, from: 0-3, to: 4-7, size: 1MB}
