description: Eight B200 GPUs in one NVLink domain, each with a NIC beside it
gpu: b200
gpus: 8               # on one HGX board
nvlink: 708GB/s       # an estimate: the share of its nominal 900 that hgx-h100 achieves of 450
pcie: 63GB/s          # an estimate: the signalling rate of 16 lanes of PCIe 5
nvlink_latency: 600ns # the quickest NVLink hop in NCCL's cost model
# Estimates: hgx-h100's, scaled as NVLink is.
channel_rate: 48GB/s
reduce_rate: 800GB/s
# The rest are estimates: they are those of hgx-h100.
nvls_efficiency: 91%
slice_time: 3.7us
launch_latency: 16us
proxy_latency: 20us
proxy_interval: 10.1us
