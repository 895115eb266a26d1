#!/bin/sh
# Written by railfab. Run it as root at each boot, before FRR starts; it is safe to run again.
set -eu
cd /proc/sys/net

echo 1 >ipv4/ip_forward
echo 1 >ipv6/conf/all/forwarding
# Otherwise a port that is shut and opened again comes back without its IPv6 address.
echo 1 >ipv6/conf/all/keep_addr_on_down
for family in ipv4 ipv6; do
  # Hash ports too, so that the queue pairs of two NICs can take different paths.
  echo 1 >$family/fib_multipath_hash_policy
  # Stop using a next hop as soon as its link is down, without waiting for BGP.
  echo 1 >$family/conf/all/ignore_routes_with_linkdown
done
# Linux has this from 6.11 on. Before, it draws a seed at boot.
if [ -e ipv4/fib_multipath_hash_seed ]; then
  echo 1364780257 >ipv4/fib_multipath_hash_seed
fi

ip -batch - <<'END'
link set dev lo up
link set dev swp1 mtu 9216 up
link set dev swp2 mtu 9216 up
link set dev swp3 mtu 9216 up
link set dev swp4 mtu 9216 up
END

# After a failure, a packet may arrive on a link that the way back does not use.
echo 0 >ipv4/conf/all/rp_filter
prepare() {
  echo 0 >"ipv4/conf/$1/rp_filter"
  echo 0 >"ipv6/conf/$1/disable_ipv6"
}
prepare swp1
prepare swp2
prepare swp3
prepare swp4
