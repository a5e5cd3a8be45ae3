name: one slow flow across 8,192 idle GPUs for ten seconds
topology: {kind: leaf-spine, servers: 1024, gpus_per_server: 8, leaf_downlinks: 64}
flows:
  - {from: 0, to: 8191, duration: 10s, rate: 100Mbps}
