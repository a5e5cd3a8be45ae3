# The transport of the Ultra Ethernet Specification 1.0, with the sender's congestion control. The
# thresholds are those of the consortium's simulator.
description: NSCC, trimming, selective recovery and sender-chosen entropy, with no PFC
routing: entropy
cc: {algorithm: nscc}
nic: {recovery: selective, load_balancer: reps, ack_every: 4, ack_queue: control, ack_timeout: 1ms}
switch: {trim: true, queue_bdp: 1}
ecn: {kmin_bdp: 0.2, kmax_bdp: 0.8, pmax: 100%}
pfc: {enabled: false}
