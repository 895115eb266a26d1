#!/usr/bin/env bash
# A switch's first boot, as far as it goes without SONiC: a lease from real dnsmasq, the files that
# ztp.json names, and ztp.sh on a mock EEPROM. Then a leaf is replaced, from each kind of OLD.
set -euo pipefail
: "${RAILFAB:?set it to the railfab program}"
# shellcheck source=tests/lab/lab.sh
source "${0%/*}/lab.sh"

require_programs dnsmasq busybox jq
enter_sandbox "$@"
cp examples/inventory.{yaml,csv} "$lab"
cd "$lab"
"$RAILFAB" render inventory.yaml -o old >/dev/null

ip netns add switch
ip link add name oob type veth peer name eth0 netns switch
ip address add 192.168.0.1/20 dev oob
ip link set oob up
cat >report <<'END'
#!/bin/sh
[ "$1" != bound ] || echo "$ip/$mask $router $hostname ${bootfile:-none}"
END
chmod +x report

serve() {
  [[ -z ${server:-} ]] || { kill "$server" && wait "$server"; }
  dnsmasq --keep-in-foreground --port=0 --pid-file= --conf-file="$1/dnsmasq.conf" &
  server=$!
}
# lease MAC TRIES
lease() {
  ip -n switch link set eth0 address "$1" up
  ip netns exec switch busybox udhcpc -i eth0 -fnq -t "$2" -T 1 -O bootfile -s "$lab/report" 2>/dev/null
}
listed() { rows "$1/management.csv" device address | awk -v name="$2" '$1 == name { print $2 }'; }

serve old
readonly url=http://192.168.0.1/railfab
leaf="$(listed old leaf01)/20 192.168.0.1 leaf01 $url/leaf01/ztp.json"
same leaf "$leaf" "$(lease 00:00:5e:00:53:01 30)" || fail "a leaf's lease"
same server "$(listed old gpu001)/20 192.168.0.1 gpu001 none" "$(lease 00:00:5e:00:53:81 30)" ||
  fail "a server's lease"
! lease 00:00:5e:00:53:ff 1 || fail "a stranger gets a lease"
jq -e --arg key "eth0|${leaf%% *}" '.MGMT_INTERFACE[$key]' old/leaf01/config_db.json >/dev/null ||
  fail "config_db.json has another address than the lease"
echo "ok dnsmasq gives each device its address, and the switches their ztp.json"

mkdir -p bin /etc/frr/railfab
while read -r source destination; do
  cp "old/${source#"$url/"}" "${destination/sonic/frr}"
done < <(jq -r '.ztp["01-download"].files[].url | "\(.source) \(.destination)"' old/leaf01/ztp.json)
# shellcheck disable=SC2016  # The mock expands it.
printf '#!/bin/sh\necho "$SERIAL"\n' >bin/decode-syseeprom
chmod +x bin/decode-syseeprom
prepare() { sed 's|/etc/sonic|/etc/frr|g' /etc/frr/railfab/ztp.sh | SERIAL=$1 PATH=$lab/bin:$PATH sh -s prepare; }
! prepare EX2401A0002 2>/dev/null || fail "another box takes leaf01's config"
prepare EX2401A0001
cmp old/leaf01/frr.conf /etc/frr/frr/frr.conf
echo "ok ztp.json's files are there, and only the listed box takes them"

mkdir kept
cp inventory.{yaml,csv} kept
"$RAILFAB" build inventory.yaml -o built --trials 1 >/dev/null
cp -r old from-windows
rm from-windows/.railfab-manifest
sed -i 's/$/\r/' from-windows/*/*
sed -i 's/^leaf01,.*/leaf01,EX2409A0777,0000.5E00.53FF/' inventory.csv
steps_since() { "$RAILFAB" render inventory.yaml -o new --since "$1" --json 2>/dev/null | jq -r '.steps[] | "\(.action) \(.device)"' | xargs; }
for earlier in old built from-windows kept/inventory.yaml; do
  same "since $earlier" "provision dnsmasq drain leaf01 replace leaf01 verify leaf01 restore leaf01" \
    "$(steps_since "$earlier")" || fail "the steps of a replacement"
done
serve new
cp inventory.yaml smaller.yaml
echo leaf03,EX2409A0778,00:00:5e:00:53:03 >>inventory.csv
"$RAILFAB" render inventory.yaml -o grown --set servers.count=17 --since smaller.yaml >/dev/null 2>&1 ||
  fail "a new row keeps the old spec from being read"
sed -i '$d' inventory.csv
same leaf "$leaf" "$(lease 00:00:5e:00:53:ff 30)" || fail "the new box's lease"
same "since itself" "" "$(steps_since new)" || fail "no change gives steps"
[[ ! -e new/patches ]] || fail "no change gives patches"
echo "ok a replaced leaf gets its steps, and its forerunner's address"
