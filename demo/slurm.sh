#!/bin/sh
#SBATCH --job-name=gbt
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=8
#SBATCH --time=4:00:00
#SBATCH --signal=TERM@120
#SBATCH --open-mode=append
#
# Trains on eight GPUs of two nodes, one process for each. From the repository's root:
#   sbatch demo/slurm.sh demo/credit.conf [key=value ...]
#
# Two minutes before the time is up, Slurm sends SIGTERM to the processes. They finish their round,
# save a checkpoint and exit with 143. Submitting the same line again resumes, on any number of nodes.
# Add device=cpu where there are no GPUs. If `srun --mpi=list` has no pmix, take what your MPI was
# built for: pmi2 for MPICH.
exec srun --mpi=pmix --kill-on-bad-exit=1 --cpus-per-task="$SLURM_CPUS_PER_TASK" \
  "${GBT:-build/gbt}" train \
  device=cuda checkpoint=checkpoints report=report.json "$@"
