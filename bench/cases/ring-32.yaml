name: a sprayed ring whose every hop crosses a spine
topology: {kind: leaf-spine, servers: 32, leaf_downlinks: 8}
routing: spray
ecn: {enabled: false}
jobs:
  - {collective: all-reduce, size: 256MiB, placement: striped}
