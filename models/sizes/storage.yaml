# Alibaba's storage traffic of 2019, as Li et al. published it with HPCC (SIGCOMM 2019).
description: Distributed storage at Alibaba; the mean is 41 KB
sizes: [[0B, 0%], [4KB, 22.93%], [8KB, 69.21%], [16KB, 80.61%], [32KB, 90.47%], [64KB, 93.53%], [128KB, 96.77%],
        [256KB, 97.53%], [2MB, 100%]]
