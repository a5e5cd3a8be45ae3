#!/bin/bash
#SBATCH --job-name=rocesim
#SBATCH --ntasks=64
#SBATCH --cpus-per-task=1
#SBATCH --mem-per-cpu=1G
#SBATCH --time=04:00:00
#SBATCH --requeue
#
# usage: sbatch study.sbatch compare|tune SCENARIO [OPTION]...
# Spreads a study over Slurm's tasks, one run in each at a time. Set --mem-per-cpu to what one run
# needs. Every node needs the same rocesim on its PATH; only the first reads and writes files.
#
# Each result is stored as it comes. So if the job is requeued, runs out of time or loses a node,
# the same command goes on from where it was.
set -euo pipefail

exec srun --mpi=pmix --kill-on-bad-exit rocesim "$@"
