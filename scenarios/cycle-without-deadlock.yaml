name: A buffer cycle that keeps moving
description: |
  Two flows make a cycle of buffers round four switches, and still each gets half a link
  A cycle is needed for deadlock, but is not enough (Hu et al., HotNets 2016). Look at the warning, and
  at the pauses on only two of the links. The third flow is one packet; let it send in earnest,
  with --set flows.third.size=10MB, and the ring deadlocks. The cure then is --set faults=[].
topology: {kind: ring, switches: 4, servers: 8, link_rate: 40Gbps}
switch: {buffer: 12MB}
nic: {mtu: 1500}
pfc: {xoff: 40KB}
ecn: {enabled: false}
flows:
  - {name: first, from: 0, to: 6, duration: 50ms}
  - {name: second, from: 4, to: 2, duration: 50ms}
  - {name: third, from: 3, to: 5, size: 1KB}
# The first two take the long way round.
faults:
  - {kind: route, node: sw0, to: 6, via: sw1}
  - {kind: route, node: sw1, to: 6, via: sw2}
  - {kind: route, node: sw2, to: 2, via: sw3}
  - {kind: route, node: sw3, to: 2, via: sw0}
