description: GPUs joined by NVLink, with no PCIe limit
nvlink: 450GB/s         # H100, each way
nvlink_latency: 600ns   # the quickest NVLink hop in NCCL's latency model
