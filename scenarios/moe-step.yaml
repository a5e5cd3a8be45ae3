name: A training step of a mixture of experts
description: |
  Tensor, expert, pipeline and data groups on 128 GPUs, with gradients sent beside the compute
  The summary gives each collective's time, and how much of it was exposed.
  Try --set topology.oversubscription=4:1 and --set jobs.0.steps.4.overlap=false.
topology: {kind: leaf-spine, servers: 16, leaf_downlinks: 16}
server: {model: hgx-h100}
nic: {model: connectx-7}
routing: adaptive
jobs:
  - name: moe
    tensor_parallel: 4
    pipeline_parallel: 2
    expert_parallel: 8
    steps:
      - {compute: 1ms, collective: all-reduce, size: 32MiB, group: tensor, repeat: 2}
      - {compute: 1ms, collective: all-to-all, size: 32MiB, group: expert, repeat: 2}
      - {collective: send-recv, size: 16MiB, group: pipeline}
      - {compute: 2ms, collective: send-recv, size: 16MiB, group: pipeline, backward: true}
      - {compute: 2ms, collective: all-reduce, size: 32MiB, group: data, repeat: 3, overlap: true}
      - {compute: 1ms}
