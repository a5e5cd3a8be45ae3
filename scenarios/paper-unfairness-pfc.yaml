name: DCQCN paper, parking lot, PFC alone
description: |
  PFC shares by port and not by flow, so the local sender H4 gets the most
  How much depends on how ECMP spreads the others over T4's uplinks; try other seeds.
extends: paper-unfairness
ecn: {enabled: false}
