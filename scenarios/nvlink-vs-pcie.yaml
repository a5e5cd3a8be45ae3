name: Tensor parallelism over NVLink and over PCIe
description: |
  Eight-way tensor parallelism in one NVLink domain, which never touches the network
  For the same job over two PCIe servers of four GPUs, add
  --set server.model=ucs-x440p --set topology.servers=2.
topology: {kind: star, servers: 1}
server: {model: ucs-c885a}
nic: {model: connectx-7}
jobs:
  - name: layers
    tensor_parallel: 8
    steps:
      - {compute: 1ms, collective: all-reduce, size: 64MiB, group: tensor, repeat: 8}
