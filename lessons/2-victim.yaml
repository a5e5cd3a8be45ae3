title: The victim flow and DCQCN
question: gpu3 sends only to gpu7, which nobody else wants. Why should an incast on gpu4 slow it?
try:
  - Press Play. Follow the pauses back from gpu4, and watch the victim's goodput.
  - Turn ECN on, and wait for the senders to slow down.
  - Raise kmax and then kmin to 5 MB. Which acts first now, ECN or PFC?
explanation: >-
  A pause stops a whole priority on a link, whoever the packets are for. The incast backs up in
  leaf1, which pauses the spine, and the victim waits in the same queue. DCQCN acts on flows
  instead: the switch marks packets, the receiver sends CNPs, and that sender slows down. The victim
  is marked too until the backlog drains, and then only the incast is. That works if marking starts
  before the pause threshold is reached.
pace: 200us
marks: {incast: [gpu4], victim: [gpu3, gpu7]}
scenario:
  name: The victim flow and DCQCN
  topology:
    {kind: leaf-spine, servers: 8, link_rate: 100Gbps, link_delay: 1us, leaf_downlinks: 4,
     leaf_uplinks: 1, uplink_rate: 400Gbps}
  switch: {buffer: 8MiB}
  nic: {ack_timeout: 2ms, retries: 255}
  ecn: {enabled: false, kmin: 100KB, kmax: 400KB, pmax: 20%}
  # With a NIC's usual steps of 5 Mb/s, a victim that was cut would take an hour of watching to recover.
  cc: {additive_step: 2Gbps, hyper_step: 5Gbps, increase_period: 100us, min_rate: 5Gbps}
  flows:
    - {name: incast, from: [0-2, 5-6], to: 4, duration: 200ms, start: 300us}
    - {name: victim, from: 3, to: 7, duration: 200ms}
