name: Deadlock after two links fail
description: |
  leaf0 and leaf1 lose their last common spine, and their traffic bounces off the other leaves
  No route loops, yet the buffers form a cycle. Look at when the routes settle and when it closes.
  Cure: --set faults.1.link=leaf1-spine0, so that they keep a spine in common.
topology: {kind: leaf-spine, servers: 16, link_rate: 100Gbps, link_delay: 1us, leaf_downlinks: 4, leaf_uplinks: 2}
switch: {buffer: 4MiB}
nic: {ack_timeout: 2ms}
ecn: {enabled: false}
flows:
  - {name: leaf0-to-1, from: 0-3, to: 4-7, size: 8MB}
  - {name: leaf1-to-0, from: 4-7, to: 0-3, size: 8MB}
  - {name: leaf2-to-3, from: 8-11, to: 12-15, size: 8MB}
  - {name: leaf3-to-2, from: 12-15, to: 8-11, size: 8MB}
faults:
  - {kind: link-down, link: leaf0-spine0, at: 200us, reroute_after: 100us}
  - {kind: link-down, link: leaf1-spine1, at: 200us, reroute_after: 100us}
