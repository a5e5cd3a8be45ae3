# Google's RPCs of 2008, from Montazeri et al., "Homa", SIGCOMM 2018. It is thinned from the points that
# Li et al. published with HPCC (SIGCOMM 2019).
description: Remote procedure calls at Google; the mean is 3 KB
sizes: [[0B, 0%], [3B, 6.49%], [32B, 9.73%], [64B, 15.53%], [128B, 35.16%], [256B, 49.79%], [352B, 65.45%],
        [512B, 78.49%], [1KiB, 86.32%], [2KiB, 90.89%], [4KiB, 93.5%], [8KiB, 96.43%], [16KiB, 98.47%],
        [24KiB, 98.85%], [32KiB, 99.04%], [48KiB, 99.23%], [64KiB, 99.326%], [96KiB, 99.584%], [128KiB, 99.713%],
        [256KiB, 99.845%], [512KiB, 99.95%], [1MiB, 99.976%], [2MiB, 99.9888%], [4MiB, 99.9953%],
        [8MiB, 99.9985%], [15.158MB, 100%]]
