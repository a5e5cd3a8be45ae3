name: 512 ports at 4:1
description: |
  512 GPUs on 64-port switches, whose leaves have 48 ports down and 12 up
  An all-to-all has to cross the uplinks, and takes over three times as long as it need.
  Try --set topology.oversubscription=1:1 --set topology.spines=auto, and see with `rocesim check` what that costs in switches.
topology: {kind: leaf-spine, servers: 64, leaf_downlinks: auto, oversubscription: "4:1"}
switch: {model: nexus-9364d}
server: {model: ucs-c885a}
nic: {model: connectx-7}
routing: spray
jobs:
  - {name: experts, collective: all-to-all, size: 32MiB}
