name: Poisson traffic over 2 to 1 uplinks, to be tuned
topology:
  kind: leaf-spine
  servers: 32
  link_rate: 400Gbps
  leaf_downlinks: 8
  oversubscription: "2:1"
flows:
  # Made up for this benchmark: mostly small flows, and most bytes in the large ones.
  - name: mix
    pattern: poisson
    load: 40%
    duration: 2ms
    sizes: [[1KB, 0%], [50KB, 50%], [1MB, 80%], [10MB, 100%]]
