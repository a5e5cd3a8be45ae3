name: a 128 MiB all-to-all on 512 GPUs at 4:1
extends: cluster-512
jobs:
  - {collective: all-to-all, size: 128MiB}
