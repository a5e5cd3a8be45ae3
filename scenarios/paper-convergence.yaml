name: DCQCN paper, two flows converging
description: |
  A second flow joins at line rate when the first is slow, and the two come to share the link
  With the settings that the paper began with, they stay unfair:
  --set 'cc={increase_bytes: 150KB, increase_period: 1.5ms, g: 1/16}' --set 'ecn={kmin: 40KB, kmax: 40KB}'
extends: paper-incast
flows:
  - {name: first, from: 1, to: 0, duration: 200ms}
  # Without this the two would start alike, and be fair under any rule.
  - {name: setback, from: 3, to: 0, start: 9ms, duration: 500us}
  - {name: second, from: 2, to: 0, start: 10ms, duration: 190ms}
