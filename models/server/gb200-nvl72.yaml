description: A four-GPU tray of an NVIDIA GB200 NVL72 rack; each 18 of them are one NVLink domain
gpu: gb200
gpus: 4               # NVIDIA's description of a compute tray
nvlink_domain: 72     # and of the rack
nvlink: 708GB/s       # an estimate: the share of its nominal 900 that hgx-h100 achieves of 450
pcie: 126GB/s         # an estimate: the signalling rate of 16 lanes of PCIe 6, for a ConnectX-8
nvlink_latency: 600ns # the quickest NVLink hop in NCCL's cost model
# The rest are estimates: they are those of hgx-b200.
channel_rate: 48GB/s
reduce_rate: 800GB/s
nvls_efficiency: 91%
slice_time: 3.7us
launch_latency: 16us
proxy_latency: 20us
proxy_interval: 10.1us
