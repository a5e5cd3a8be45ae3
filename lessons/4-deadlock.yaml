title: Deadlock
question: No link is broken and no packet is lost. Can a lossless network still stop for ever?
try:
  - Press Play. Every flow goes two hops clockwise. Watch the queues in the ring.
  - Once it has frozen, turn the watchdog on. How long does the ring stay free?
  - Turn ECN on as well.
  - Restart, and try ECN alone, before you play and after the freeze.
explanation: >-
  Each switch holds packets that wait for the next, and pauses the one before it. Once the pauses
  close the ring, every queue waits for another to drain, and none can. The watchdog breaks the cycle
  by dropping, but the same senders soon close it again, and next to nothing gets through. ECN keeps
  the queues short, so it prevents a deadlock but cannot end one. With both, goodput returns once the
  senders have timed out. The lasting cure is routes with no cycle, such as a leaf-spine's.
pace: 40us
scenario:
  name: Deadlock
  topology: {kind: ring, switches: 5, servers: 10, link_rate: 100Gbps, link_delay: 1us}
  switch: {buffer: 4MiB}
  nic: {ack_timeout: 500us, retries: 255}
  ecn: {enabled: false, kmin: 25KB, kmax: 100KB, pmax: 20%}
  # With a NIC's usual settings, the first CNPs would stop the senders for seconds of watching.
  cc: {increase_period: 55us, min_rate: 10Gbps}
  flows:
    - name: clockwise
      csv: |
        from,to,size_bytes
        0,4,500000000
        1,4,500000000
        2,6,500000000
        3,6,500000000
        4,8,500000000
        5,8,500000000
        6,0,500000000
        7,0,500000000
        8,2,500000000
        9,2,500000000
