description: NVIDIA ConnectX-8, 800G, with NCCL's timeouts; on Ethernet, use two planes of 400G
port_rate: 800Gbps # NVIDIA's firmware release notes 40.44, which allow 2 x 400GbE and no single 800GbE port
latency: 500ns     # an estimate
stall_timeout: 8s  # the default of the Linux mlx5 driver's storm prevention
