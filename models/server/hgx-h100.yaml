description: Eight H100 GPUs in one NVLink domain, each with a NIC beside it
gpus: 8               # on one HGX board
nvlink: 370GB/s       # what an H100 ring achieves of 450 (NVIDIA/nccl-tests issues 196, 212 and 290)
pcie: 63GB/s          # an estimate: the signalling rate of 16 lanes of PCIe 5
nvlink_latency: 3.4us # NCCL's tuning model, Simple protocol: an NVLink hop
launch_latency: 8.4us # the same: the base latency
proxy_latency: 12us   # the same: a network hop of 14 us, less 2 us that is simulated
