# Definitions that the CI scripts share. Source this file from bash.

tool_cache=${XDG_CACHE_HOME:-$HOME/.cache}/slipstream-ci

fail() {
  echo "$0: $*" >&2
  exit 1
}

run_as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# update_package_index runs apt-get update at most once.
update_package_index() {
  [[ -n ${package_index_updated:-} ]] || run_as_root apt-get update -qq
  export package_index_updated=1
}

# install_packages PACKAGE... installs the Debian packages that are not yet installed.
install_packages() {
  local package missing=()
  for package; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  update_package_index
  run_as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}" >/dev/null
}
