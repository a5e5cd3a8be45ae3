description: A RoCEv2 NIC with NCCL's timeouts
name: generic
mtu: 9000                 # gives a RoCE MTU of 4096
latency: 500ns            # an estimate
ack_every: 8              # an estimate
ack_timeout: 4.294967296s # NCCL_IB_TIMEOUT=20, NCCL's default since 2.23: 4.096 us x 2^20
retries: 7                # NCCL_IB_RETRY_CNT
recovery: go-back-n
load_balancer: oblivious
window: none
reorder_timeout: auto
cnp_delay: 0s
ack_queue: data
arbitration: priority
pacing: current
window_follows_rate: false
stall_timeout: none       # ConnectX has 8 s by default, and 100 ms on "auto"
port_rate: none
