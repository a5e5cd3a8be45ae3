# `rocesim import` starts from this. docs/ns3.md gives each setting's value on real hardware.
description: How HPCC's ns-3 simulator behaves
framing: {header: 48B, ack: 60B, gap: 0B}
switch: {buffer: 16MiB, latency: 0s, mtu: 65535, uncounted: [0]}
nic:
  payload: 1000B
  latency: 0s
  ack_every: 1
  ack_queue: data
  arbitration: queue-pair
  ack_timeout: auto   # it has no such timer, and a flow whose last packet is lost never ends
  retries: 255
  pacing: fixed
  window_bdp: largest
  window_follows_rate: false
pfc:
  priorities: [1, 2, 3, 4, 5, 6, 7]
  scaled_alpha: 1/8
  resume_offset: 3072B
  reserved: 4096B
  headroom_bdp: 3
  headroom_per: port
  expires: false
  response_time: 0s
ecn: {priorities: [1, 2, 3, 4, 5, 6, 7]}
qos: {cnp_priority: 0}
cc:
  algorithm: dcqcn
  feedback: ack
  cnp_interval: 0s
  initial_alpha: 1
  increase_bytes: none
  # Its own defaults for keys that a config leaves out.
  alpha_period: 55us
  g: 1/16   # as its source means it; an import gets the 0 that the integer division gives
  cut_period: 4us
  clamp_target: false
  fast_recovery_steps: 5
  min_rate: 100Mbps
  # It has none for these, which are from the config that it ships with.
  increase_period: 900us
  additive_step: 50Mbps
  hyper_step: 100Mbps
