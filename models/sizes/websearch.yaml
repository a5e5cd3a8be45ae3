# Alizadeh et al., "Data Center TCP (DCTCP)", SIGCOMM 2010, with the points that Li et al. used for
# HPCC (SIGCOMM 2019).
description: Web search at Microsoft; the mean is 1.7 MB
sizes: [[0B, 0%], [10KB, 15%], [20KB, 20%], [30KB, 30%], [50KB, 40%], [80KB, 53%], [200KB, 60%], [1MB, 70%],
        [2MB, 80%], [5MB, 90%], [10MB, 97%], [30MB, 100%]]
