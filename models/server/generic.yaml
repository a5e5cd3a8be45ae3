description: GPUs joined by NVLink, with no PCIe limit
nvlink: 450GB/s         # H100, each way
nvlink_latency: 600ns   # the quickest NVLink hop in NCCL's latency model
gpus: none
nics: auto
pcie: none
nic_locality: local
remote_share: 50%       # an estimate of what crossing the CPU leaves
launch_latency: 0s
proxy_latency: 0s
