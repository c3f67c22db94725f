#!/usr/bin/env bash
# Three hosts with a real sshd and another login shell each: the doctor, launch, an analysis over TLS through a partition that heals, and removal.
source "$(dirname "$0")/common.sh"

desk=plywood-$$-desk
new_namespace "$desk"
ip -n "$desk" link add switch type bridge
ip -n "$desk" address add 198.18.0.254/24 dev switch
ip -n "$desk" link set switch up
# As on Debian, the coordinator's own name stands for loopback on its own machine.
name_coordinator() { mkdir -p "/etc/netns/$1" && echo "$2 lab1.test" >"/etc/netns/$1/hosts"; }
name_coordinator "$desk" 198.18.0.1
ssh-keygen -q -t ed25519 -N '' -f "$scratch/key"
mkdir -p /run/sshd
shells=(- bash tcsh fish)
for host in 1 2 3; do
  namespace=plywood-$$-$host
  new_namespace "$namespace"
  ip -n "$desk" link add "port$host" type veth peer name eth0 netns "$namespace"
  ip -n "$desk" link set "port$host" master switch up
  ip -n "$namespace" address add "198.18.0.$host/24" dev eth0
  ip -n "$namespace" link set eth0 up
  name_coordinator "$namespace" "$([[ $host == 1 ]] && echo 127.0.1.1 || echo 198.18.0.1)"
  ip netns exec "$namespace" /usr/sbin/sshd -f /dev/null -h "$scratch/key" -o "AuthorizedKeysFile=$scratch/key.pub" \
    -o StrictModes=no -o PidFile=none -o UsePAM=yes -o PasswordAuthentication=no -E "$scratch/sshd.log" \
    -o "ForceCommand=XDG_CONFIG_HOME=$scratch XDG_DATA_HOME=$scratch ${shells[host]} -c \"\$SSH_ORIGINAL_COMMAND\""
  printf 'Host lab%s\n  HostName 198.18.0.%s\n' "$host" "$host" >>"$scratch/ssh_config"
done
# This one is on the network, and has no sshd.
printf 'Host dead\n  HostName 198.18.0.254\nHost *\n  IdentityFile %s\n  UserKnownHostsFile %s\n  StrictHostKeyChecking no\n  LogLevel ERROR\n' \
  "$scratch/key" "$scratch/known_hosts" >>"$scratch/ssh_config"

cd "$scratch"
run() { timeout 200 ip netns exec "$desk" "$plywood" "$@"; }
client=(--cluster 198.18.0.1:7300 --credentials credentials.pem)
remote="$scratch/a b'\$(touch $scratch/injected);!x\\\\"
run cluster init
write_cluster_file() {
  cat >cluster.toml <<END
version = 1
name = "test"
launcher = "ssh"
credentials = "credentials.pem"
coordinator = { host = "lab1", address = "lab1.test", port = 7300 }
workers = [{ hosts = [$1], threads = 1, table_size = "16MiB", nice = 19 }]
table_servers = [{ hosts = ["lab1"], table_size = "16MiB" }]
ssh = { options = ["-F", "ssh_config"], folder = "${remote//\\/\\\\}" }
END
}
worker_count_is() { [[ $(run cluster status | grep -c '^worker-') == "$1" ]]; }
has_tunnels() { run cluster status --json | grep -qE '"tunnels":[1-9]'; }
has_no_tunnels() { ! has_tunnels; }
assert_nothing_is_left() {
  for namespace in "${namespaces[@]}"; do
    [[ -z $(plywoods_in "$namespace") ]] || fail "a process is left in $namespace"
  done
  [[ -z $(ls -A "$remote") && ! -e injected ]] || fail "files are left, or a path was run as code"
}

write_cluster_file '"lab2", "dead", "lab3"'
firewall() { ip netns exec "plywood-$$-2" nft "$@"; }
firewall 'table inet wall { chain output { type filter hook output priority 0; tcp dport 7300 reject with tcp reset; }; }'
if said=$(run cluster doctor 2>&1); then fail "the doctor found nothing: $said"; fi
expect "$said" '^dead +launch +problem +cannot log in'
expect "$said" '^lab2 +network +problem .*open that port'
expect "$said" '^lab3 +network +ok'
assert_nothing_is_left
firewall delete table inet wall
if said=$(run cluster up 2>&1); then fail "a dead host went unnoticed: $said"; fi
expect "$said" '^error: dead: '
expect "$said" '^3 of 3 members have joined'
write_cluster_file '"lab2", "lab3"'
expect "$(run cluster up)" '^lab2: worker-1 was running'
said=$(run cluster doctor)
expect "$said" '^the cluster +members +ok +3 of 3'
expect "$said" '^this machine +version +ok'
run scale tic-tac-toe --suite 1 --solve --processors 2 $(grep -o -- '--simulate.*' <<<"$said") >/dev/null 2>&1 || fail "flags: $said"
expect "$(run cluster status)" '^ttserver-[0-9]+ +198\.18\.0\.1:'
expect "$(run jobs list --cluster 198.18.0.1:7300 --insecure 2>&1 || true)" 'may need --credentials'

# An endless job keeps the workers trading while their links break.
cut_off() { ip netns exec "plywood-$$-3" nft "table inet cut { chain input { type filter hook input priority 0; ip saddr $1 drop; }; }"; }
heal() { ip netns exec "plywood-$$-3" nft delete table inet cut; }
endless=$(run analyze chess --solve --detach "${client[@]}")
table_server_fills() { run cluster status --json | grep -qE '"table_servers":[^]]*"table_fill":(1|0\.[0-9]*[1-9])'; }
eventually table_server_fills
expect "$(ps -L -o ni= -p "$(plywoods_in "plywood-$$-2")")" 19
cut_off 198.18.0.2
solved=$(run analyze "${puzzle[@]}" --detach "${client[@]}")
eventually has_tunnels
heal
eventually has_no_tunnels
cut_off 198.18.0.0/24
second=$(run analyze "${puzzle[@]}" --no-table --detach "${client[@]}")
eventually worker_count_is 1
heal
eventually worker_count_is 2
for job in "$solved" "$second"; do
  expect "$(run jobs watch "$job" --json "${client[@]}")" '"proven":true,"outcome":"win","plies":57'
done
run jobs cancel "$endless" "${client[@]}"

run cluster down
assert_nothing_is_left
run cluster up
expect "$(run jobs result "$solved" "${client[@]}")" 'solved in 57 moves'
run cluster down
run cluster down
assert_nothing_is_left
echo "ssh: 1 passed, 0 failed"
