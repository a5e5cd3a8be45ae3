name: A victim of someone else's incast
description: |
  Pauses from an incast stop a flow that shares only an uplink with it
  Look at the victim's slowdown, and at the pauses from leaf1 back to leaf0.
  Cure: --set ecn.enabled=true.
topology:
  kind: leaf-spine
  servers: 16
  link_rate: 100Gbps
  link_delay: 1us
  leaf_downlinks: 8
  leaf_uplinks: 1
  uplink_rate: 400Gbps
switch: {buffer: 8MiB}
ecn: {enabled: false, kmin: 50KB, kmax: 200KB, pmax: 20%}
flows:
  - {name: incast, from: [0-5, 9-14], to: 8, size: 8MB}
  - {name: victim, from: 7, to: 15, size: 8MB, start: 3ms}
