#!/usr/bin/env bash
# Serves this example until Ctrl-C, and imports it the first time. `./run` starts it.
#
#   serve.sh BINARY FOLDER PORT
set -euo pipefail
readonly binary=$1 folder=$2 port=$3
here=$(dirname "${BASH_SOURCE[0]}")

# A path as it is best typed: from the folder where ./run was started, if it lies below that.
typed() {
  printf '%q' "$(realpath --relative-base="${STARTED_IN:-$PWD}" "$1" | sed 's|^[^/]*$|./&|')"
}

# Each start has its own log, so that a second one cannot spoil that of a server that is running.
mkdir -p "$folder"
log=$(mktemp "$folder/server-XXXXXX.log")

# Only the first start gives the model: later ones keep whatever it has been changed to.
first_start=()
[[ -e $folder/data/imported ]] || first_start=(--model "$here/model.toml")

# A second signal would cut the server's stop short, so it is kept from the terminal's Ctrl-C and
# hears only from this script, or from the kernel if this script is killed.
setsid setpriv --pdeathsig TERM \
  "$binary" serve --data "$folder/data" --http "127.0.0.1:$port" "${first_start[@]}" 2>"$log" &
server=$!

finish() {
  trap '' INT TERM HUP
  kill "$server" 2>/dev/null || true
  if wait "$server"; then
    rm "$log"
    return
  fi
  if grep -q 'port is in use' "$log"; then
    echo "Port $port is taken. Choose another, as in: ./run --port $((port % 65535 + 1))" >&2
  else
    cat "$log" >&2
  fi
  rm "$log"
  exit 1
}
trap finish EXIT
trap 'exit 0' INT TERM HUP

until [[ $(<"$log") =~ listening\ on\ (http://[0-9.:]+) ]]; do
  kill -0 "$server" 2>/dev/null || exit 1
  sleep 0.05
done
url=${BASH_REMATCH[1]}

if [[ ! -e $folder/data/imported ]]; then
  "$binary" import "$here/teams.csv" --type team --url "$url"
  "$binary" import "$here/tasks.csv" --type task --url "$url"
  "$binary" import "$here/after.csv" --type task.after --url "$url"
  touch "$folder/data/imported"
fi

freshet=$(typed "$binary")
at=" --url $url"
[[ $port != 7400 ]] || at=""
cat <<END

Freshet is serving the plan of a new tramway. Open it in a browser:

    $url

Or, in another terminal, try:

  # The whole programme: its cost, its finish date, and whether it is late
  $freshet get tramway$at
  # The bridge's steel comes late and costs more. Then look at the programme again
  $freshet set bridge-steel days=400 purchases=3900000$at
  # Where a value comes from
  $freshet why bridge.cost$at
  # The critical path as it is now, as a table
  $freshet export --type task --where 'critical and days > 0'$at

Ctrl-C stops the server. Your changes are kept; delete $(typed "$folder") to start afresh.
END
wait "$server"
