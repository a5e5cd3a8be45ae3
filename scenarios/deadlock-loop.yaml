name: Deadlock in a routing loop
description: |
  For 20 ms a wrong route sends packets back and forth between two switches
  The TTL can drain n x link rate / TTL, here 5 Gb/s (Hu et al., HotNets 2016). Above that the loop
  deadlocks, and stays so after the route is put right. Cure: --set flows.0.rate=4Gbps.
topology:
  kind: custom
  link_rate: 40Gbps
  links:
    - {a: gpu0, b: A}
    - {a: A, b: B}
    - {a: B, b: gpu1}
framing: {ttl: 16}
nic: {ack_timeout: 30ms}
pfc: {xoff: 40KB}
ecn: {kmin: 10KB, kmax: 40KB}
flows:
  - {name: looped, from: 0, to: 1, size: 20MB, rate: 6Gbps}
faults:
  - {kind: route, node: B, to: 1, via: A, for: 20ms}
