name: The same as websearch.yaml, under Ultra Ethernet
extends: ultra-ethernet
topology: {kind: leaf-spine, servers: 320, link_rate: 100G, uplink_rate: 400G, link_delay: 1us, leaf_downlinks: 16,
           tiers: 3, leaves_per_pod: 4}
flows:
  - {name: web, pattern: poisson, load: 50%, duration: 20ms, sizes: websearch,
     size_bins: [10KB, 20KB, 30KB, 50KB, 80KB, 200KB, 1MB, 2MB, 5MB, 10MB, 30MB]}
