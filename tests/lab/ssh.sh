#!/usr/bin/env bash
# Three hosts with a real sshd each: launch, an analysis over TLS through a partition that heals, and removal.
source "$(dirname "$0")/common.sh"

desk=plywood-$$-desk
new_namespace "$desk"
ip -n "$desk" link add switch type bridge
ip -n "$desk" address add 198.18.0.254/24 dev switch
ip -n "$desk" link set switch up
ssh-keygen -q -t ed25519 -N '' -f "$scratch/key"
mkdir -p /run/sshd
for host in 1 2 3; do
  namespace=plywood-$$-$host
  new_namespace "$namespace"
  ip -n "$desk" link add "port$host" type veth peer name eth0 netns "$namespace"
  ip -n "$desk" link set "port$host" master switch up
  ip -n "$namespace" address add "198.18.0.$host/24" dev eth0
  ip -n "$namespace" link set eth0 up
  ip netns exec "$namespace" /usr/sbin/sshd -f /dev/null -h "$scratch/key" -o "AuthorizedKeysFile=$scratch/key.pub" \
    -o StrictModes=no -o PidFile=none -o UsePAM=yes -o PasswordAuthentication=no -E "$scratch/sshd.log"
  printf 'Host lab%s\n  HostName 198.18.0.%s\n' "$host" "$host" >>"$scratch/ssh_config"
done
# This one is on the network, and has no sshd.
printf 'Host dead\n  HostName 198.18.0.254\nHost *\n  IdentityFile %s\n  UserKnownHostsFile %s\n  StrictHostKeyChecking no\n  LogLevel ERROR\n' \
  "$scratch/key" "$scratch/known_hosts" >>"$scratch/ssh_config"

cd "$scratch"
run() { timeout 200 ip netns exec "$desk" "$plywood" "$@"; }
client=(--cluster 198.18.0.1:7300 --credentials credentials.pem)
remote="$scratch/a b'\$(touch $scratch/injected);"
run cluster init
write_cluster_file() {
  cat >cluster.toml <<END
version = 1
name = "test"
launcher = "ssh"
credentials = "credentials.pem"
coordinator = { host = "lab1", address = "198.18.0.1", port = 7300 }
workers = [{ hosts = [$1], threads = 1, table_size = "16MiB" }]
table_servers = [{ hosts = ["lab1"], table_size = "16MiB" }]
ssh = { options = ["-F", "ssh_config"], folder = "$remote" }
END
}
worker_count_is() { [[ $(run cluster status | grep -c '^worker-') == "$1" ]]; }
has_tunnels() { run cluster status --json | grep -qE '"tunnels":[1-9]'; }
has_no_tunnels() { ! has_tunnels; }

write_cluster_file '"lab2", "dead", "lab3"'
if said=$(run cluster up 2>&1); then fail "a dead host went unnoticed: $said"; fi
expect "$said" '^error: dead: '
expect "$said" '^3 of 3 members have joined'
write_cluster_file '"lab2", "lab3"'
expect "$(run cluster up)" '^lab2: worker-1 was running'
expect "$(run jobs list --cluster 198.18.0.1:7300 --insecure 2>&1 || true)" 'may need --credentials'

# An endless job keeps the workers trading while their links break.
cut_off() { ip netns exec "plywood-$$-3" nft "table inet cut { chain input { type filter hook input priority 0; ip saddr $1 drop; }; }"; }
heal() { ip netns exec "plywood-$$-3" nft delete table inet cut; }
endless=$(run analyze chess --solve --detach "${client[@]}")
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

assert_nothing_is_left() {
  for namespace in "${namespaces[@]}"; do
    [[ -z $(plywoods_in "$namespace") ]] || fail "a process is left in $namespace"
  done
  [[ -z $(ls -A "$remote") && ! -e injected ]] || fail "files are left, or a path was run as code"
}
run cluster down
assert_nothing_is_left
run cluster up
expect "$(run jobs result "$solved" "${client[@]}")" 'solved in 57 moves'
run cluster down
run cluster down
assert_nothing_is_left
echo "ssh: 1 passed, 0 failed"
