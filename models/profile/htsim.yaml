# `rocesim import` starts from this for an htsim experiment. It adds the ACK timeout, which htsim
# scales to the fabric.
description: How the Ultra Ethernet Consortium's simulator behaves, with the sender's congestion control
extends: ultra-ethernet
framing: {header: 64B, ack: 64B, gap: 0B}
switch: {buffer: 2GiB, latency: 0s, mtu: 65535}   # its queues share no buffer
nic: {payload: 4086B, latency: 0s, retries: 255}
load_balancer: {entropies: 64}
