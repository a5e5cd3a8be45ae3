name: RoCE and TCP in one class
description: |
  Storage traffic over TCP shares the all-reduce's queue, and its senders ignore CNPs
  To give it a lossy class of its own with a tenth of the link, add
  --set flows.storage.priority=0.
topology: {kind: star, servers: 16, link_rate: 100Gbps}
ecn: {priorities: [0, 3]}
qos: {weights: {0: 10, 3: 90}}
jobs:
  - {name: train, collective: all-reduce, size: 128MiB, gpus: 0-7}
flows:
  - {name: storage, from: 8-15, to: 0, duration: 40ms, transport: tcp}
