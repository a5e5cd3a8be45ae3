name: A 6 to 1 incast at 100G, to be tuned
topology: {kind: star, servers: 7, link_rate: 100Gbps, link_delay: 1us}
flows:
  - {name: incast, from: 1-6, to: 0, size: 8MB}
