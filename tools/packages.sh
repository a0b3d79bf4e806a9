# shellcheck shell=bash
# Sourced by the scripts beside it.
# shellcheck disable=SC2034 # they use the lists

# Debian 13's SentencePiece does not install libprotobuf-dev, which its pkg-config file asks for.
build_packages=(ca-certificates g++ cmake ninja-build pkg-config libboost-iostreams-dev
  libboost-program-options-dev libcurl4-openssl-dev libdnnl-dev libexpat1-dev libfmt-dev libgettextpo-dev
  libgumbo-dev libhwy-dev libicu-dev libmd4c-dev libopenmpi-dev libprotobuf-dev libsentencepiece-dev
  libssl-dev libxxhash-dev libyaml-cpp-dev libzip-dev libzstd-dev nlohmann-json3-dev)
test_packages=(ccache libgtest-dev libgmock-dev librapidcheck-dev gettext libxml2-utils openmpi-bin)
python_packages=(pybind11-dev python3-dev)

run_apt() {
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  "${apt[@]}" "$@"
}

# Installs those of the named Debian packages that are missing. Where that cannot be done it lists them
# and goes on, since the same software may have come from elsewhere.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This needs your system's equivalents of these Debian packages: $*" >&2
    return
  fi

  local package missing=()
  for package in "$@"; do
    # shellcheck disable=SC2016 # dpkg-query expands this itself
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  echo "Installing ${missing[*]}" >&2
  # An unrelated source that is down makes the update fail, but not the installation.
  run_apt update >&2 || true
  run_apt install --yes --no-install-recommends --no-remove "${missing[@]}" >/dev/null ||
    echo "That failed. As root, run: apt-get install ${missing[*]}" >&2
}

# install_python_packages FOLDER PIP_ARGUMENT...: installs into a virtual environment, which it makes if need be.
install_python_packages() {
  install_packages python3-venv
  [[ -x $1/bin/pip ]] || python3 -m venv "$1"
  "$1/bin/python" -m pip install --quiet --disable-pip-version-check "${@:2}"
}
