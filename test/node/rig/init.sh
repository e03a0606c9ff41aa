#!/bin/sh
# The node's first process. The second disk is an archive of its name, its addresses and its kubeconfig.
set -eu
export PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
mount -o remount,rw /
mount --make-rshared /
mount -t cgroup2 cgroup2 /sys/fs/cgroup
mkdir -p /dev/shm /etc/node
mount -t tmpfs tmpfs /dev/shm
tar -xf /dev/vdb -C /etc/node
. /etc/node/settings

modprobe overlay
echo 1 >/proc/sys/net/ipv4/ip_forward
hostname "$NAME"
ip link set lo up
ip address add "$ADDRESS/24" dev eth0
ip link set eth0 up
ip route add default via "$GATEWAY"

# The folder of a volume that the test offers to a claim.
mkdir -p /var/volume
containerd --config /etc/node/containerd.toml --log-level warn &
while :; do
  kubelet --config /etc/node/kubelet.json --kubeconfig /etc/node/kubeconfig --node-ip "$ADDRESS" || sleep 1
done
