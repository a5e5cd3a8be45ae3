title: A pause storm and the watchdog
question: One NIC stops taking packets. How much of the fabric goes with it?
try:
  - Press Play, and then click gpu8 to stall its NIC. Count the hops as the pauses spread.
  - Turn the watchdog on. Who recovers, and who pays?
  - Click gpu8 again to mend it.
explanation: >-
  A stalled NIC pauses its leaf for good. Packets for it fill the leaf, which pauses the spines, and
  they pause every other leaf, until bystanders that never send to gpu8 have stopped too. ECN cannot
  help, as no marked packet arrives. The watchdog sees a queue that has been paused for too long and
  discards its packets. That gives up one receiver and frees the rest. Real ones wait 100 ms or more.
pace: 30us
marks: {gpu8-bound: [gpu8]}
scenario:
  name: A pause storm and the watchdog
  topology:
    {kind: leaf-spine, servers: 12, link_rate: 100Gbps, link_delay: 1us, leaf_downlinks: 4,
     leaf_uplinks: 2, uplink_rate: 200Gbps}
  switch: {buffer: 4MiB}
  nic: {ack_timeout: 400us, retries: 255}
  ecn: {kmin: 200KB, kmax: 600KB}
  flows:
    - {name: gpu8-bound, from: [0, 4], to: 8, count: 4, rate: 11Gbps, duration: 100ms}
    - {name: bystanders, pattern: permutation, from: [1-3, 5-7], to: [1-3, 9-11], rate: 50Gbps,
       duration: 100ms}
