name: DCQCN paper, parking lot, with DCQCN
description: |
  Three distant senders and a local one get equal shares of one receiver
  paper-unfairness-pfc is the same without DCQCN.
extends: paper-incast
# The paper's testbed: four ToRs, four leaves and two spines.
topology:
  kind: custom
  links:
    - {a: T1, b: L1}
    - {a: T1, b: L2}
    - {a: T2, b: L1}
    - {a: T2, b: L2}
    - {a: T3, b: L3}
    - {a: T3, b: L4}
    - {a: T4, b: L3}
    - {a: T4, b: L4}
    - {a: L1, b: S1}
    - {a: L1, b: S2}
    - {a: L2, b: S1}
    - {a: L2, b: S2}
    - {a: L3, b: S1}
    - {a: L3, b: S2}
    - {a: L4, b: S1}
    - {a: L4, b: S2}
    - {a: gpu0, b: T4}
    - {a: gpu1, b: T1}
    - {a: gpu2, b: T1}
    - {a: gpu3, b: T1}
    - {a: gpu4, b: T1}
    - {a: gpu5, b: T1}
    - {a: gpu6, b: T2}
    - {a: gpu7, b: T3}
    - {a: gpu8, b: T3}
    - {a: gpu9, b: T4}
  servers: 10
flows:
  - {name: H1, from: 1, to: 0, duration: 100ms}
  - {name: H2, from: 6, to: 0, duration: 100ms}
  - {name: H3, from: 7, to: 0, duration: 100ms}
  - {name: H4, from: 9, to: 0, duration: 100ms}
measure: {from: 50ms, to: 100ms}
