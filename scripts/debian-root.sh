# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash disable=SC2154
# Makes and enters Debian 13 roots. Source it after common.sh.

# The mirror that this machine gets Debian's own packages from.
debian_mirror() {
  local mirror=${FLASHGRAIN_MIRROR:-}
  # shellcheck disable=SC2016
  [[ $mirror ]] ||
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Component: main' | sed -n 1p)
  [[ $mirror ]] || fail "run apt-get update, or set FLASHGRAIN_MIRROR to a Debian mirror's address"
  echo "$mirror"
}

# usage: ROOT PACKAGE...
prepare_root() {
  mkdir -p "$cache"
  (flock 9 && fill_root "$@") 9>"$1.lock"
}

fill_root() {
  local root=$1 mirror missing
  if [[ ! -f $root/etc/debian_version || -d $root/debootstrap ]]; then
    install_packages debootstrap
    mirror=$(debian_mirror)
    echo "Making a Debian 13 root in $root" >&2
    as_root debootstrap --variant=minbase trixie "$root" "$mirror" >/dev/null
    echo "deb-src $mirror trixie main" | as_root tee -a "$root/etc/apt/sources.list" >/dev/null
    # A root is only a cache, so dpkg need not wait for the disk.
    echo force-unsafe-io | as_root tee "$root/etc/dpkg/dpkg.cfg.d/cache" >/dev/null
  fi
  mapfile -t missing < <(missing_packages "$@")
  ((${#missing[@]})) || return 0
  echo "Installing in $root: ${missing[*]}" >&2
  in_root "$root" 0:0 sh -c "$apt_install" sh "${missing[@]}" >/dev/null
}

# Runs a command in the current folder, with the root's system and this machine's other
# folders. The mounts end with the command. usage: ROOT UID:GID COMMAND...
in_root() {
  local elevate=()
  ((EUID == 0)) || elevate=(sudo --preserve-env)
  # shellcheck disable=SC2016
  "${elevate[@]}" unshare --mount bash -euc '
    root=$1 user=$2 cache=$3 checkout=$4
    shift 4
    mount -t proc proc "$root/proc"
    for folder in /* "$cache" "$checkout" "$PWD"; do
      case $folder in /|/bin|/boot|/etc|/lib*|/proc|/run|/sbin|/usr|/var) continue ;; esac
      [[ -d $folder ]] || continue
      mkdir -p "$root$folder"
      mount --rbind "$folder" "$root$folder"
    done
    for file in /etc/hosts /etc/resolv.conf; do
      [[ ! -f $file ]] || { touch "$root$file" && mount --bind "$file" "$root$file"; }
    done
    exec chroot --userspec="$user" "$root" \
      env --chdir="$PWD" PATH=/usr/local/bin:/usr/bin:/usr/sbin "$@"
  ' bash "$1" "$2" "$cache" "$checkout" "${@:3}"
}

has_hosts() {
  [[ $(gimp-console --version 2>&1) == *"version 3."* &&
    $(darktable-cli --version 2>&1) == *"darktable 5."* ]]
}

# Returns if GIMP 3 and darktable 5 are here. Otherwise runs the calling script again, with
# these arguments, in a cached root that has them, and exits.
continue_with_hosts() {
  local packages
  mapfile -t packages < <(package_list build hosts)
  if [[ ${FLASHGRAIN_IN_ROOT:-} ]] || has_hosts; then
    install_packages "${packages[@]}"
    return
  fi
  prepare_root "$cache/trixie" "${packages[@]}"
  in_root "$cache/trixie" "$EUID:$(id -g)" env FLASHGRAIN_IN_ROOT=1 "$(realpath "$0")" "$@"
  exit
}
