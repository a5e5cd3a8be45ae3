name: Web search under a vendor's ECN defaults
description: |
  Flows of every size arrive at random, and half fill eight 100G links
  The small ones wait behind the queues that the large ones build. Try `rocesim tune ecn-websearch`.
topology: {kind: star, servers: 8, link_rate: 100Gbps}
ecn: {kmin: 150KB, kmax: 3000KB, pmax: 7%}
flows:
  - {name: web, pattern: poisson, load: 50%, duration: 100ms, sizes: websearch}
