#!/bin/sh
# Runs one rank: nccl_hosts.sh RANKS PROGRAM ARGUMENT...
# Where the ranks must share GPUs, each poses as a host of its own, which NCCL accepts.
if [ "$(nvidia-smi -L 2>/dev/null | grep -c '^GPU')" -lt "$1" ]; then
    export NCCL_HOSTID="wefft-$$" NCCL_SOCKET_IFNAME=lo NCCL_IB_DISABLE=1
fi
shift
exec "$@"
