name: a 1 GiB ring all-reduce on 512 GPUs at 4:1
extends: cluster-512
