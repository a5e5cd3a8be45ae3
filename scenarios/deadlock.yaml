name: Deadlock in a ring
description: |
  Every flow goes two hops clockwise, so each link's queue comes to wait for the next one's
  Look at the cycle in the finding; nothing is dropped, and nothing moves.
  Cure: --set ecn.enabled=true. --set pfc.watchdog.detect=200us breaks it instead, by dropping.
topology: {kind: ring, switches: 5, servers: 10, link_rate: 100Gbps, link_delay: 1us}
switch: {buffer: 4MiB}
nic: {ack_timeout: 10ms}
ecn: {enabled: false, kmin: 25KB, kmax: 100KB, pmax: 20%}
flows:
  - {name: from-sw0, from: 0-1, to: 4, size: 20MB}
  - {name: from-sw1, from: 2-3, to: 6, size: 20MB}
  - {name: from-sw2, from: 4-5, to: 8, size: 20MB}
  - {name: from-sw3, from: 6-7, to: 0, size: 20MB}
  - {name: from-sw4, from: 8-9, to: 2, size: 20MB}
