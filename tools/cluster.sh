#!/usr/bin/env bash
# Runs three nodes on this machine until Ctrl-C. `./run cluster` starts it.
#
#   cluster.sh BINARY FOLDER [FIRST_PORT]
set -euo pipefail
readonly binary=$1 folder=$2 given_port=${3:-7401}
if [[ $# -gt 3 || ! $given_port =~ ^[1-9][0-9]{0,4}$ ]] || ((given_port > 65533)); then
  echo "./run cluster takes the first of three ports, from 1 to 65533" >&2
  exit 2
fi

# A node has the same port number for HTTP and for UDP.
address() { echo "127.0.0.1:$((given_port + $1 - 1))"; }
peers="1=$(address 1),2=$(address 2),3=$(address 3)"
urls="http://$(address 1),http://$(address 2),http://$(address 3)"

mkdir -p "$folder"
[[ -s $folder/cluster.key ]] || (umask 077 && head -c 32 /dev/urandom | base64 >"$folder/cluster.key")

nodes=()
finish() {
  trap '' INT TERM HUP
  kill "${nodes[@]}" 2>/dev/null || true
  wait
}
trap finish EXIT
trap 'exit 0' INT TERM HUP

# The nodes hear only from this script, or from the kernel if it is killed: a second signal would
# cut their stop short.
for node in 1 2 3; do
  setsid setpriv --pdeathsig TERM "$binary" serve --data "$folder/node$node" \
    --http "$(address "$node")" --node "$node" --peers "$peers" \
    --cluster-key-file "$folder/cluster.key" 2>>"$folder/node$node.log" &
  nodes[node]=$!
done

for node in 1 2 3; do
  until sleep 0.1 && "$binary" cluster status --check --url "$(address "$node")" &>/dev/null; do
    for other in 1 2 3; do
      kill -0 "${nodes[other]}" 2>/dev/null && continue
      echo "Node $other did not start. For other ports, try: ./run cluster $((given_port + 10))" >&2
      tail -n 3 "$folder/node$other.log" >&2
      exit 1
    done
  done
done

freshet=$(printf '%q' "$binary")
cat <<END

Three nodes are running, with their data and logs in $folder
In another terminal, try:

  export FRESHET_URL=$urls
  $freshet stream create orders
  seq 1000 | $freshet stream publish orders
  # End node 1, and read everything all the same
  kill -9 ${nodes[1]}
  $freshet stream subscribe orders --count 1000
  $freshet cluster status

Ctrl-C stops the nodes. Their data is kept; delete the folder to start afresh.
END
wait
