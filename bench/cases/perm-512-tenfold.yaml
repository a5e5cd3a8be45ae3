name: the permutation of 512 hosts, with ten times the message
extends: perm-512.yaml
flows:
  - {pattern: permutation, size: 163840000B}
