# Zhu et al., "Congestion Control for Large-Scale RDMA Deployments", SIGCOMM 2015, for 40G links.
description: DCQCN with the rules and parameters of the 2015 paper
cnp_interval: 50us
g: 1/256
alpha_period: 55us
initial_alpha: 1
increase_period: 55us
increase_bytes: 10MB
fast_recovery_steps: 5
additive_step: 40Mbps
hyper_step: 200Mbps   # the paper gives none; this is from its authors' simulator
min_rate: 1Mbps       # the paper gives none; this is ConnectX's
