description: Cisco UCS X440p, four GPUs on PCIe with no NVLink
gpus: 4               # an estimate: as Cisco advertises it, not checked against a data sheet
nvlink: none          # likewise
pcie: 31.5GB/s        # an estimate: the signalling rate of 16 lanes of PCIe 4
nvlink_latency: 5.7us # an estimate for a hop over PCIe
launch_latency: 8.4us # NCCL's tuning model, Simple protocol: the base latency
proxy_latency: 12us   # the same: a network hop of 14 us, less 2 us that is simulated
