#!/bin/sh
# Installs the checkout into .venv: sh scripts/install.sh [EXTRA]
# PYTHON names the interpreter. By default it is that of .venv, or the first one on PATH with the required version.
set -eu
cd "$(dirname "$0")/.."
required_version=$(tr -d '[:space:]' <.python-version)
incomplete_marker=.venv/incomplete
extra=${1:+[$1]}

# Prints the path of the interpreter behind $1, also behind a virtual environment. Fails for another version.
get_base_interpreter() {
  "$1" -c '
import os, sys
if "%d.%d" % sys.version_info[:2] != sys.argv[1]:
    sys.exit(1)
print(os.path.realpath(sys._base_executable))' "$required_version" 2>/dev/null
}

find_interpreter() {
  for candidate in "$@"; do
    get_base_interpreter "$candidate" && return
  done
  echo "Python $required_version is required (tried: $*). Get it from python.org or with" \
    "'uv python install $required_version', then run make again, with PYTHON=/path/to/python if it is not on PATH." >&2
  return 1
}

# uv reinstalls a path argument every time. Read as a requirement, a complete install is only checked, offline.
install_packages() {
  echo "--editable .$extra" | .venv/bin/uv pip install --python .venv/bin/python --compile-bytecode --requirements - "$@"
}

if [ -n "${PYTHON:-}" ]; then
  interpreter=$(find_interpreter "$PYTHON")
else
  interpreter=$(find_interpreter .venv/bin/python "python$required_version" python3 python)
fi

if [ -e "$incomplete_marker" ] || [ "$(get_base_interpreter .venv/bin/python)" != "$interpreter" ]; then
  echo "Creating .venv with $interpreter" >&2
  rm -rf .venv
  mkdir .venv
  touch "$incomplete_marker"
fi

if [ ! -x .venv/bin/uv ]; then
  "$interpreter" -m venv .venv
  .venv/bin/python -m pip install --quiet --disable-pip-version-check uv
fi

# The default Linux build of torch needs 4 GB of CUDA libraries. PyTorch's own index has a build for each GPU driver and
# one for the CPU, but a network with a package mirror often blocks it.
if ! UV_HTTP_RETRIES=0 install_packages --torch-backend auto; then
  echo "The install with PyTorch's index failed. Retrying with the default build of torch." >&2
  install_packages
fi
rm -f "$incomplete_marker"
