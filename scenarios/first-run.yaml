name: Four senders, one receiver
description: |
  A small incast with PFC, ECN and DCQCN at their defaults
  The queue to gpu0 passes the ECN thresholds, and CNPs slow the senders. With
  --set ecn.enabled=false, pauses do that instead.
topology: {kind: star, servers: 5, link_rate: 100Gbps}
flows:
  - {name: incast, from: 1-4, to: 0, size: 50MB}
