# shellcheck shell=bash
# Shared by `install` and `lint`, which take the folder to install into.
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "${1:?usage: $0 DIR}"/{bin,stamps}
cd "$1" || exit
dir=$PWD

# once NAME FILE COMMAND...: runs COMMAND, unless it has succeeded since FILE last changed.
once() {
  local stamp=stamps/$1 file=$2
  shift 2
  cmp -s "$file" "$stamp" && return
  rm -f "$stamp"
  "$@"
  cp "$file" "$stamp"
}

# node_packages NAME: copies the folder NAME, and installs what its lock file pins.
node_packages() {
  cp -R "$here/$1" .
  once "npm-$1" "$1/package-lock.json" npm ci --prefix "$1" --loglevel error --no-audit --no-fund --ignore-scripts
}

# python_packages NAME FILE: makes the environment venvs/NAME, with what FILE pins.
python_packages() {
  once "pip-$1" "$2" new_venv "$@"
}

new_venv() {
  python3 -m venv --clear "venvs/$1"
  "venvs/$1/bin/pip" install --quiet --disable-pip-version-check --requirement "$2"
}
