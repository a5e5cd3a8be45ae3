# Roy et al., "Inside the Social Network's (Datacenter) Network", SIGCOMM 2015, with the points that
# Li et al. used for HPCC (SIGCOMM 2019).
description: Hadoop at Facebook; the mean is 120 KB
sizes: [[0B, 0%], [100B, 1%], [200B, 2%], [300B, 5%], [350B, 15%], [400B, 20%], [500B, 30%], [600B, 40%], [700B, 50%],
        [1KB, 60%], [2KB, 67%], [7KB, 70%], [30KB, 72%], [50KB, 82%], [80KB, 87%], [120KB, 90%], [300KB, 95%],
        [1MB, 97.5%], [2MB, 99%], [10MB, 100%]]
