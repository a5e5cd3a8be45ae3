name: DCQCN paper, victim flow, with DCQCN
description: |
  A flow that shares only T1's uplinks with an incast keeps what the incast leaves
  paper-victim-pfc is the same without DCQCN. For two more senders, on T3, add
  --set 'flows.incast.from=[1-4, 7, 8]'.
extends: paper-unfairness
flows:
  - {name: incast, from: 1-4, to: 0, duration: 100ms}
  - {name: victim, from: 5, to: 6, duration: 100ms}
