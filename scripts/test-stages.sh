# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash disable=SC2154
# The stages of scripts/test. Each runs in a shell of its own, and reports to $results as JUnit.

# shellcheck source=scripts/debian-root.sh
source "$checkout/scripts/debian-root.sh"

work=$checkout/build-test
export OMP_NUM_THREADS=1 # two stages share the processors already

# Configures a build without the plugins, for the tests that follow. usage: NAME MESON_OPTION...
use_build() {
  export FLASHGRAIN_BUILD=$work/$1 FLASHGRAIN=$work/$1/cli/flashgrain
  configure "$FLASHGRAIN_BUILD" -Dwerror=true -D{gegl,gimp,darktable}=disabled "${@:2}"
}

# Three stages share this one.
use_release_build() {
  { flock 9 && use_build release; compile "$FLASHGRAIN_BUILD"; } 9>"$work/release.lock"
}

# Builds only the tests that it runs. usage: MESON_TEST_OPTION...
c_tests() {
  local status=0 report=$FLASHGRAIN_BUILD/meson-logs/testlog.junit.xml
  rm -f "$report"
  meson test -C "$FLASHGRAIN_BUILD" --print-errorlogs --num-processes "$jobs" -t 20 "$@" || status=$?
  mv "$report" "$results/c.xml"
  return "$status"
}

python_tests() {
  pytest -q -p no:cacheprovider --junitxml="$results/python.xml" "$@"
}

stage_lint() {
  scripts/lint
  scripts/update-translations --check
}

stage_unit() {
  use_release_build
  c_tests
  python_tests tests --ignore={tests/cli,tests/darktable,tests/gimp,tests/quality}
}

stage_command() {
  use_release_build
  python_tests tests/cli
}

stage_quality() {
  use_release_build
  python_tests tests/quality -rP
}

sanitized=(-Doptimization=1 -Ddebug=true -Db_lundef=false)

stage_sanitize() {
  use_build sanitize "${sanitized[@]}" -Db_sanitize=address,undefined
  export G_SLICE=always-malloc UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1
  export LSAN_OPTIONS=suppressions=$checkout/tests/support/leaks.supp:print_suppressions=0
  c_tests --no-suite heavy
  compile "$FLASHGRAIN_BUILD" cli/flashgrain
  python_tests tests/cli -m 'not release'
}

stage_threads() {
  "$CC" -c -o "$work/glib-locks.o" -fPIC tests/support/glib-locks.c
  use_build threads "${sanitized[@]}" -Db_sanitize=thread \
    "-Dc_link_args=['$work/glib-locks.o', '-fsanitize=thread']"
  export G_SLICE=always-malloc TSAN_OPTIONS=halt_on_error=1:ignore_noninstrumented_modules=1
  c_tests --suite threads
  compile "$FLASHGRAIN_BUILD" cli/flashgrain
  python_tests tests/cli -m threads
}

stage_fuzz() {
  local fuzzer corpus
  CC=clang use_build fuzz "${sanitized[@]}" -Db_sanitize=address,undefined -Dfuzzing=true \
    -Dcli=disabled -Dwerror=false
  export G_SLICE=always-malloc G_DEBUG=fatal-criticals UBSAN_OPTIONS=halt_on_error=1
  for fuzzer in tests/*/fuzz-*.c; do
    compile "$FLASHGRAIN_BUILD" "${fuzzer%.c}"
    corpus=$FLASHGRAIN_BUILD/${fuzzer%.c}-corpus
    rm -rf "$corpus" && mkdir "$corpus"
    "$FLASHGRAIN_BUILD/${fuzzer%.c}" -seed=1 -max_total_time="${FLASHGRAIN_FUZZ_SECONDS:-15}" \
      -verbosity=0 -print_final_stats=1 -artifact_prefix="$work/" "$corpus" "${fuzzer%/*}/corpus"
  done
}

# Unpacks this system's arm64 libraries into a folder, so that the system stays as it is.
prepare_arm_libraries() {
  [[ ! -d $1 ]] || return 0
  rm -rf "$1.part"
  as_root mmdebstrap --quiet --variant=extract --architectures=arm64 \
    --include=libglib2.0-dev,libjson-glib-dev,libopenblas-pthread-dev \
    "$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" "$1.part" "$(debian_mirror)"
  # The links that the package's own script would make.
  as_root ln -sr "$1.part"/usr/include/aarch64-linux-gnu/{openblas-pthread/*,}
  as_root ln -sr "$1.part"/usr/lib/aarch64-linux-gnu/{openblas-pthread/libopenblas.so.0,}
  as_root mv "$1.part" "$1"
}

stage_aarch64() {
  local libraries=$cache/arm64
  install_packages gcc-aarch64-linux-gnu libc6-dev-arm64-cross mmdebstrap
  prepare_arm_libraries "$libraries"
  cat >"$work/aarch64.ini" <<END
[binaries]
c = ['aarch64-linux-gnu-gcc', '--sysroot=$libraries']
ar = 'aarch64-linux-gnu-ar'
strip = 'aarch64-linux-gnu-strip'
pkgconfig = 'pkgconf'
exe_wrapper = ['qemu-aarch64', '-cpu', 'cortex-a72', '-L', '$libraries']

[properties]
sys_root = '$libraries'
pkg_config_libdir = ['$libraries/usr/lib/aarch64-linux-gnu/pkgconfig', '$libraries/usr/share/pkgconfig']

[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'aarch64'
endian = 'little'
END
  use_build aarch64 --cross-file "$work/aarch64.ini" -Dcli=disabled
  c_tests --no-suite heavy
}

stage_hosts() {
  scripts/with-hosts /usr/bin/python3 -m pytest -q -p no:cacheprovider -m 'not release' \
    --junitxml="$results/python.xml" tests/{gimp,darktable} tests/cli/test_cli_{colour,faults,files}.py
}

stage_installs() {
  scripts/build-packages "$work/packages"
  scripts/check-installs "$work/packages" "$results"
}
