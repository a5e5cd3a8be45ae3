title: Why 4:1 hurts
question: Each leaf has four NICs below it and one uplink. When does an all-reduce notice?
try:
  - Play each setup until the table has its time.
  - Before the second, predict it. How many of the ring's hops leave a leaf?
explanation: >-
  A ring sends from each GPU to the next. Packed, three hops in four stay under one leaf, and the
  fourth just fits the uplink, so 4:1 costs nothing. Striped, every hop crosses it: four NICs share
  one link, and an iteration takes four times as long. Oversubscription costs only the traffic that
  crosses the cut, and a scheduler that scatters a job makes it all cross.
pace: 800us
setups:
  - {name: "4:1, packed", set: [jobs.train.placement=packed]}
  - {name: "4:1, striped", set: []}
  - {name: "1:1, striped", set: ["topology.oversubscription=1:1"]}
scenario:
  name: Why 4:1 hurts
  topology:
    {kind: leaf-spine, servers: 16, link_rate: 100Gbps, leaf_downlinks: 4, oversubscription: "4:1"}
  routing: spray
  nic: {ack_timeout: 2ms, retries: 255}
  ecn: {enabled: false}
  jobs:
    - {name: train, collective: all-reduce, size: 8MiB, placement: striped, iterations: 200}
