# With run.h5, study/ and tuning/, as version 1.0.0 stored them. Never write these again: every later
# version must open them as they are.
name: Format 1
topology: {kind: leaf-spine, servers: 4, link_rate: 100Gbps, leaf_downlinks: 2, oversubscription: "2:1"}
pfc: {xoff: 20KB}
ecn: {kmin: 10KB, kmax: 40KB, pmax: 20%}
jobs:
  - {name: train, collective: all-reduce, size: 64KiB}
flows:
  - {name: incast, from: 1-3, to: 0, size: 100KB}
faults:
  - {kind: nic-stall, node: gpu0, at: 5us, for: 10us}
changes:
  - {at: 20us, set: {ecn.pmax: 50%}}
trace: {interval: 10us, capture: [gpu3], capture_frames: 20}
