#!/bin/sh
# Runs a lamina command as a Slurm job array, and merges its shards when all have ended.
#
#   sh job_array.slurm 8 modulus study --count 4000 --out study
#
# The output folder must be one that every node sees. The same line, run again, redoes only what is
# missing. SBATCH_PARTITION and sbatch's other variables apply to both jobs.
#SBATCH --job-name=lamina
#SBATCH --cpus-per-task=1
#SBATCH --time=1:00:00
set -eu

case ${1-} in
  shard)
    count=$2
    shift 2
    exec lamina "$@" --shard "$SLURM_ARRAY_TASK_ID/$count"
    ;;
  merge)
    shift
    exec lamina "$@" --merge
    ;;
  '' | *[!0-9]*)
    echo "usage: sh $0 SHARDS COMMAND [OPTIONS]" >&2
    exit 2
    ;;
esac

count=$1
shift
array=$(sbatch --parsable --array="1-$count" "$0" shard "$count" "$@")
# After any end, and not only a good one, so that the merge's log names the shards that failed.
sbatch --parsable --dependency="afterany:${array%%;*}" "$0" merge "$@"
