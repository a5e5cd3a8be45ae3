name: Poisson traffic on 320 hosts in three tiers, under DCQCN
topology:
  kind: leaf-spine
  servers: 320
  link_rate: 100Gbps
  uplink_rate: 400Gbps
  link_delay: 1us
  leaf_downlinks: 16
  tiers: 3
  leaves_per_pod: 4
flows:
  # Made up for this benchmark: mostly small flows, and most bytes in the large ones.
  - pattern: poisson
    load: 50%
    duration: 5ms
    sizes: [[1KB, 0%], [50KB, 50%], [1MB, 80%], [10MB, 100%]]
