#!/usr/bin/env bash
# Runs every linter, even after one fails. `./run lint` installs them and sets $PYTHON.
# Arguments are the folders for clang-tidy, which is the slow one.
set -uo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

failed=()

# Our files that match a `find` expression. It asks no version control, so an archive lints too.
ours() {
  find . \( -name build -o -name dist -o -name .git -o -name node_modules \) -prune \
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
mapfile -t typescript < <(ours -name '*.ts' -o -name '*.tsx' -o -name '*.mjs')

check clang-format clang-format --dry-run --Werror "${cpp[@]}"
check folders "$PYTHON" tools/check_folders.py
check flake8 "$PYTHON" -m flake8
check mypy "$PYTHON" -m mypy --strict "${typed_python[@]}"
check shellcheck shellcheck "${shell[@]}"
check prettier node_modules/.bin/prettier --check "${typescript[@]}"
check eslint node_modules/.bin/eslint --max-warnings 0
for folder in sdk/typescript web; do
  check "tsc $folder" npm --silent --prefix "$folder" run check
done
check clang-tidy "$PYTHON" tools/tidy.py "$@"

if ((${#failed[@]} > 0)); then
  echo "Failed: ${failed[*]}" >&2
  exit 1
fi
echo "All checks passed."
