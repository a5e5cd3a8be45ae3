name: a permutation of 131,072 GPUs in three tiers
extends: perm-32768.yaml
topology: {servers: 16384}
flows:
  - {pattern: permutation, size: 500KB}
