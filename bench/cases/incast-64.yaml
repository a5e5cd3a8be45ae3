name: a 64:1 incast under DCQCN
topology: {kind: star, servers: 65, link_rate: 400Gbps}
flows:
  - {from: 1-64, to: 0, size: 400MB}
