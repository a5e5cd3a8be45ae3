name: A burst that no poll would see
description: |
  Thirty-one servers answer one request at the same moment, on a link that is otherwise idle
  Look at the true peak in the finding, beside the load that 1 s and 5 min counters would show.
  Cure for the queue: --set nic.window=16KB.
topology: {kind: star, servers: 32}
flows:
  - {name: answers, from: 1-31, to: 0, size: 256KB}
