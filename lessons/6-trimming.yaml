title: PFC against trimming
question: A full queue must pause its senders or lose packets. Is there a third way?
try:
  - Play each setup to its end. The traffic is the same in all.
  - Before each, predict who finishes late, the incast or the victim.
explanation: >-
  PFC loses nothing, but its pauses spread, and the victim waits for an incast that is not its own.
  Dropping spares the victim, but a sender that loses its last packets hears nothing, and waits for a
  timeout. A trimming switch drops the payload and sends the header on, so the sender hears within a
  round trip. The incast is then nearly as quick as under PFC, and the victim is untouched. The price
  is the packets sent twice, which is why Ultra Ethernet adds congestion control.
pace: 80us
marks: {incast: [gpu4], victim: [gpu3, gpu7]}
setups:
  - {name: PFC, set: []}
  - {name: Drop, set: [pfc.enabled=false, switch.queue_limit=200KB]}
  - {name: Trim, set: [pfc.enabled=false, switch.queue_limit=200KB, switch.trim=true]}
scenario:
  name: PFC against trimming
  topology:
    {kind: leaf-spine, servers: 8, link_rate: 100Gbps, link_delay: 1us, leaf_downlinks: 4,
     leaf_uplinks: 1, uplink_rate: 400Gbps}
  switch: {buffer: 2MiB}
  nic: {recovery: selective, window: 200KB, ack_timeout: 500us, retries: 255}
  ecn: {enabled: false, kmin: 100KB, kmax: 400KB, pmax: 20%}
  flows:
    - {name: incast, from: [0-2, 5-6], to: 4, count: 4, size: 500KB, start: 20us}
    - {name: victim, from: 3, to: 7, size: 6MB}
