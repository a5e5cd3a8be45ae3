name: DCQCN paper, incast
description: |
  Ten senders on one 40G switch, with the settings of Zhu et al., SIGCOMM 2015
  DCQCN keeps the link full and shares it evenly. Try --set flows.incast.from=1-19, and
  --set cc.algorithm=dcqcn for today's NICs.
topology: {kind: star, servers: 20, link_rate: 40Gbps}
# What is left of the paper's 12 MB once 32 ports have headroom for 8 priorities, and its beta of 8
# over those 8 priorities.
switch: {buffer: 6.8MB}
pfc: {alpha: 1}
nic: {mtu: 1500}
ecn: {kmin: 5KB, kmax: 200KB, pmax: 1%}
cc: {algorithm: dcqcn-paper}
flows:
  - {name: incast, from: 1-10, to: 0, duration: 200ms}
measure: {from: 100ms, to: 200ms}
