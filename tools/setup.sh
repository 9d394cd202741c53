# shellcheck shell=bash
# What the scripts beside this one share: installing packages, and building. Both speak only on
# standard error and read nothing, so that the program's own streams stay clean.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build_folder=$root/build

build_packages=(
  cmake ninja-build g++ pkg-config tao-pegtl-dev libboost-graph-dev libfmt-dev doctest-dev
  llvm-19-dev libcli11-dev nlohmann-json3-dev librandom123-dev libsleef-dev libabsl-dev
  libutf8proc-dev libtbb-dev libzstd-dev zlib1g-dev libgraphviz-dev libcpp-httplib-dev
  libeigen3-dev libnlopt-dev libopenmpi-dev openmpi-bin
)
# shellcheck disable=SC2034 # It is for the scripts that source this one.
test_packages=(python3 python3-selenium chromium chromium-driver git dpkg-dev file)

is_debian() { command -v apt-get >/dev/null && command -v dpkg-query >/dev/null; }

# install_packages PACKAGE...: installs those that are missing, on Debian or Ubuntu.
install_packages() {
  is_debian || return 0
  local known package missing=() as_root=()
  known=$(dpkg-query -W -f '${Package} ${db:Status-Status}\n' "$@" 2>/dev/null) || true
  for package; do
    [[ $'\n'$known == *$'\n'"$package installed"* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "As root, run: apt-get install ${missing[*]}" >&2
      return 1
    fi
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}" >&2
  {
    # One unreachable source fails the update, although the others may have all that is needed.
    "${as_root[@]}" apt-get update -qq || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -y -qq --no-install-recommends "${missing[@]}"
  } >&2 </dev/null
}

# configure [CMAKE_OPTION...]
configure() {
  cmake -S "$root" -B "$build_folder" -G Ninja --log-level=WARNING "$@" >&2 </dev/null && return
  # A half-made build folder must not pass for a configured one.
  rm -f "$build_folder/build.ninja"
  is_debian || echo "Ensue needs what Debian calls: ${build_packages[*]}" >&2
  return 1
}

# build TARGET [CMAKE_OPTION...]: says nothing if the target is up to date.
build() (
  target=$1
  shift
  install_packages "${build_packages[@]}"
  mkdir -p "$build_folder"
  # Two commands in one pipeline would otherwise build over each other.
  exec 9>"$build_folder/.lock"
  if command -v flock >/dev/null; then flock 9; fi
  if (($# > 0)) || [[ ! -f $build_folder/build.ninja ]]; then configure "$@"; fi
  ninja -C "$build_folder" -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}" \
    "$target" </dev/null |
    sed -u -E '/^ninja: (Entering directory|no work to do)|Re-checking globbed/d' >&2
)

# build_sanitized TARGET: the same with the sanitizers, in a folder of its own.
build_sanitized() (
  install_packages clang-19 libclang-rt-19-dev llvm-19
  build_folder=$root/build-sanitized
  options=(-DENSUE_SANITIZE=ON -DCMAKE_BUILD_TYPE=None -DCMAKE_{C_COMPILER=clang,CXX_COMPILER=clang++}-19)
  if [[ -f $build_folder/build.ninja ]]; then options=(); fi
  build "$1" "${options[@]}"
)
