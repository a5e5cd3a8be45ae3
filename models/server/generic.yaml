description: An ideal server, whose GPUs are joined by NVLink and spend no time on a slice
gpu: h100
nvlink: 450GB/s         # H100, each way
nvlink_latency: 600ns   # the quickest NVLink hop in NCCL's cost model
nvls_efficiency: 100%
gpus: none
nics: auto
nvlink_domain: auto
pcie: none
nic_locality: local
remote_share: 50%       # an estimate of what crossing the CPU leaves
launch_latency: 0s
proxy_latency: 0s
proxy_interval: 0s
slice_time: 0s
channel_rate: none
reduce_rate: none
