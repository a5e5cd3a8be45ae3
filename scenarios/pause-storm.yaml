name: One stalled NIC stops a fabric
description: |
  gpu16's NIC stalls for 100 ms, and its pauses climb to the spines and come down to other leaves
  Look at the tree in the finding, and at the bystanders, who never send to gpu16.
  Cure: --set pfc.watchdog.detect=2ms. The NIC's own timer, nic.stall_timeout, does as well.
topology:
  kind: leaf-spine
  servers: 24
  link_rate: 100Gbps
  link_delay: 1us
  leaf_downlinks: 8
  leaf_uplinks: 2
  uplink_rate: 400Gbps
switch: {buffer: 8MiB}
nic: {ack_timeout: 134ms}
flows:
  - {name: storage, from: [0-3, 8-11], to: 16, size: 40MB, rate: 10Gbps}
  - {name: bystanders, pattern: permutation, from: [4-7, 12-15], to: [12-15, 20-23], size: 20MB, start: 15ms}
faults:
  - {kind: nic-stall, node: gpu16, at: 1ms, for: 100ms}
