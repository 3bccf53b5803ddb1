#!/bin/sh
# two_machines.sh MPIRUN_WORDS...: runs a job on two network namespaces that a bridge joins, and
# leaves the counts of their links in the file `traffic`. Start it under
# `unshare --map-root-user --net --mount`, which keeps all this from the real network.
set -e
if [ "$1" = --enter ]; then
  machine=$2
  shift 2
  exec nsenter --net="$MACHINES/$machine" unshare --uts sh -c "hostname node${machine##*.}; $*"
fi

export MACHINES="$PWD"
ip link set lo up
ip link add bridge0 type bridge
ip address add 192.0.2.1/24 dev bridge0
ip link set bridge0 up
for number in 2 3; do
  machine=192.0.2.$number
  touch "$machine"
  unshare --net="$machine" true
  ip link add "link$number" type veth peer name eth0 netns "$PWD/$machine"
  ip link set "link$number" master bridge0 up
  nsenter --net="$machine" sh -ec \
    "ip link set lo up; ip address add $machine/24 dev eth0; ip link set eth0 up"
done
[ $# -gt 0 ] || exit 0
mpirun --host 192.0.2.2:2,192.0.2.3:2 --mca plm_rsh_agent "sh $0 --enter" \
  --mca plm_rsh_no_tree_spawn 1 --mca btl tcp,vader,self --mca pml ob1 "$@"
cat /proc/net/dev >traffic
