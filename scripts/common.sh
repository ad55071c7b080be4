# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash disable=SC2034
# What the scripts share. Source it.

set -euo pipefail

checkout=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
cache=$(realpath -m "${FLASHGRAIN_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/flashgrain}")
export FLASHGRAIN_CACHE=$cache
jobs=${FLASHGRAIN_JOBS:-$(nproc)}
CC=${CC:-cc}

fail() {
  echo "${0##*/}: $*" >&2
  exit 1
}

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    fail "this step needs root, and sudo is missing: $*"
  fi
}

# Prints the named lists of scripts/packages.
package_list() {
  local list
  for list; do cat "$checkout/scripts/packages/$list.txt"; done
}

# Prints the HEIC and AVIF encoders, where the system has them apart from libheif.
encoder_packages() {
  apt-cache pkgnames libheif-plugin- 2>/dev/null | grep -E -- '-(aomenc|x265)$' || true
}

# Prints those of the packages that the system under ROOT lacks. usage: ROOT PACKAGE...
missing_packages() {
  local installed
  installed=$(dpkg-query --admindir="$1/var/lib/dpkg" -W \
    -f '${db:Status-Status} ${Package}\n${db:Status-Status} ${Package}:${Architecture}\n')
  comm -23 <(printf '%s\n' "${@:2}" | sort -u) <(sed -n 's/^installed //p' <<<"$installed" | sort -u)
}

# An unreachable third-party source fails the update, but need not stop the installation.
apt_install='exec 9</var/lib/apt; flock 9; apt-get -qq update
  DEBIAN_FRONTEND=noninteractive apt-get -qq -y -o Dpkg::Use-Pty=0 -o DPkg::Lock::Timeout=300 \
    --no-install-recommends install "$@" 9<&-'

install_packages() {
  local missing
  (($#)) || return 0
  mapfile -t missing < <(missing_packages / "$@")
  ((${#missing[@]})) || return 0
  echo "Installing packages: ${missing[*]}" >&2
  as_root sh -c "$apt_install" sh "${missing[@]}" >/dev/null
}

# Puts the tests' Python packages first on the PATH, and installs them if the list has changed.
use_python_packages() {
  local list=$checkout/scripts/packages/python.txt venv=$cache/venv
  mkdir -p "$cache"
  (
    flock 9
    cmp -s "$list" "$venv/installed.txt" && exit
    echo "Installing Python packages in $venv" >&2
    [[ -x $venv/bin/pip ]] || python3 -m venv "$venv"
    "$venv/bin/pip" install --quiet --disable-pip-version-check --no-compile -r "$list"
    cp "$list" "$venv/installed.txt"
  ) 9>"$venv.lock"
  PATH=$venv/bin:$PATH
}

# Configures FOLDER, afresh if the options are not those of last time.
# usage: FOLDER MESON_OPTION...
configure() {
  local folder=$1 log
  shift
  if [[ ! -f $folder/options || $(<"$folder/options") != "$CC $*" ]]; then
    rm -rf "$folder/meson-private"
    log=$(meson setup "$folder" "$checkout" "$@" 2>&1) || fail "$log"
    echo "$CC $*" >"$folder/options"
  fi
}

# usage: FOLDER [TARGET...]
compile() {
  local log
  log=$(ninja -j "$jobs" -C "$@" 2>&1) || fail "$log"
}

# Runs each plugin's part of the installation. docs/development.md describes these hooks.
run_hooks() {
  local hook
  for hook in "$checkout"/plugin-*/install-hook; do
    [[ ! -f $hook ]] || "$hook" "$@" || return
  done
}
