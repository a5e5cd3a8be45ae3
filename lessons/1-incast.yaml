title: Incast, without and with PFC
question: Eight senders write to gpu0 at full rate. Where do the seven eighths that do not fit go?
try:
  - Press Play. Watch the queue to gpu0, the drops and the goodput.
  - Turn PFC on. Where do packets wait now?
explanation: >-
  Without PFC the queue fills and drops. After each drop a RoCE sender goes back and sends
  everything again, so the link stays busy while little gets through. With PFC the switch counts the
  bytes that came in by each port, and pauses that sender before the buffer is full. Nothing is lost
  and goodput returns to the link's rate, but the queue stays deep. Only ECN shortens it.
pace: 100us
scenario:
  name: Incast, without and with PFC
  topology: {kind: star, servers: 9, link_rate: 100Gbps, link_delay: 1us}
  switch: {buffer: 8MiB}
  nic: {ack_timeout: 500us, retries: 255}
  pfc: {enabled: false}
  ecn: {enabled: false, kmin: 100KB, kmax: 400KB, pmax: 20%}
  flows:
    - {name: incast, from: 1-8, to: 0, duration: 100ms}
