#!/usr/bin/env bash
# Runs every linter, even after one fails. `./run lint` installs them and sets $PYTHON.
# Arguments are the folders for clang-tidy, which is the slow one.
set -uo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

failed=()

# Our files that match a `find` expression. It asks no version control, so an archive lints too.
ours() {
  find . \( -path ./build -o -name .git -o -name node_modules \) -prune \
    -o -type f \( "$@" \) -print | sort
}

# check NAME COMMAND...
check() {
  echo "== $1"
  "${@:2}" || failed+=("$1")
}

mapfile -t cpp < <(ours -name '*.cc' -o -name '*.h')
mapfile -t typed_python < <(ours -name '*.py' ! -name 'test_*' ! -name conftest.py)
mapfile -t shell < <(ours -name '*.sh' -o -name run)
mapfile -t javascript < <(ours -name '*.js' -o -name '*.mjs')

check clang-format clang-format --dry-run --Werror "${cpp[@]}"
check folders "$PYTHON" tools/check_folders.py
check flake8 "$PYTHON" -m flake8
check mypy "$PYTHON" -m mypy --strict "${typed_python[@]}"
check shellcheck shellcheck "${shell[@]}"
# Only Debian's own Node.js looks for modules where Debian's eslint has them.
check eslint env NODE_PATH=/usr/share/nodejs \
  eslint --format unix --max-warnings 0 "${javascript[@]}"
check clang-tidy "$PYTHON" tools/tidy.py "$@"

if ((${#failed[@]} > 0)); then
  echo "Failed: ${failed[*]}" >&2
  exit 1
fi
echo "All checks passed."
