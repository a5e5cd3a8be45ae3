name: A checkpoint under a vendor's ECN defaults
description: |
  Twelve GPUs write to one at 400G, with Cisco's thresholds for that rate
  The queue runs far past kmax before the first CNPs act. Try `rocesim tune ecn-tuning`.
topology:
  kind: leaf-spine
  servers: 16
  link_rate: 400Gbps
  leaf_downlinks: 4
  oversubscription: "2:1"
switch: {model: nexus-9364d}
routing: spray
ecn: {kmin: 950KB, kmax: 3000KB, pmax: 7%}
flows:
  - {name: checkpoint, from: 4-15, to: 0, size: 32MB}
