name: DCQCN paper, victim flow, PFC alone
description: |
  Pauses spread from T4 to T1, and slow a flow that goes nowhere near T4
  It gets worse with two more senders, on T3: --set 'flows.incast.from=[1-4, 7, 8]'.
extends: paper-victim
ecn: {enabled: false}
