name: a permutation of 512 hosts, with PFC alone and an ACK for each packet
topology: {kind: leaf-spine, servers: 512, link_delay: 1us, leaf_downlinks: 16}
switch: {buffer: 64MiB, latency: 0s}
nic: {latency: 0s, ack_every: 1}
pfc: {xoff: 640KiB, xon: 632KiB}
ecn: {enabled: false}
flows:
  - {name: permutation, pattern: permutation, size: 16384000B}
