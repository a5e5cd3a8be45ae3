description: NVIDIA ConnectX-7, 400G, with NCCL's timeouts
port_rate: 400Gbps # an estimate: as NVIDIA advertises it
latency: 500ns     # an estimate
stall_timeout: 8s  # the default of the Linux mlx5 driver's storm prevention
