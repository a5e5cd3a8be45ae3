name: Incast under PFC alone
description: |
  Sixteen senders fill one receiver's queue, and thousands of pauses hold them back
  Look at the peak queue and the pauses; nothing is dropped. The link is the limit whatever you set.
  Cure for the pauses: --set ecn.enabled=true. To see what PFC prevents: --set pfc.enabled=false.
topology: {kind: star, servers: 17, link_rate: 100Gbps, link_delay: 1us}
switch: {buffer: 32MiB}
nic: {ack_timeout: 10ms, retries: 255}
ecn: {enabled: false, kmin: 100KB, kmax: 400KB, pmax: 20%}
flows:
  - {name: incast, from: 1-16, to: 0, size: 16MB}
