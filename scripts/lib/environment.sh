# shellcheck shell=bash
# Conda environments, kept outside the checkout so that every clone and branch shares them.

ROOFTILE_CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/rooftile

find_conda() {
  local tool
  for tool in micromamba "${MAMBA_EXE:-mamba}" mamba "${CONDA_EXE:-conda}" conda; do
    if type -P "$tool"; then return; fi
  done
  cat >&2 <<'MESSAGE'
Rooftile installs its compilers and libraries from conda-forge, and needs micromamba, mamba or conda for that.
None is on PATH. micromamba is a single file and needs no root:

  "${SHELL}" <(curl -L micro.mamba.pm/install.sh)

Open a new shell, then run this script again. Other ways to install it:
https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html
MESSAGE
  return 1
}

# conda takes the newest sysroot that this machine can run, and the program would then need so new a C library. This
# prints the release to admit to: the one in docs/install.md, unless the machine's is older.
glibc_for_conda() {
  local promised=2.34 present
  present=$(getconf GNU_LIBC_VERSION 2>/dev/null) || return
  printf '%s\n' "$promised" "${present#glibc }" | sort -V | sed -n 1p
}

create_env() {
  local file=$1 prefix=$2 tool glibc
  tool=$(find_conda) || return
  echo "Installing the packages of $file in $prefix. This happens once." >&2
  rm -rf "$prefix" # What an interrupted attempt left.
  local command=("$tool" env create --quiet --prefix "$prefix" --file "$file")
  if glibc=$(glibc_for_conda); then command=(env "CONDA_OVERRIDE_GLIBC=${CONDA_OVERRIDE_GLIBC:-$glibc}" "${command[@]}"); fi
  CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "${command[@]}" >&2 || {
    echo "Installing failed. Check the network and the free space in $ROOFTILE_CACHE, then try again." >&2
    return 1
  }
  touch "$prefix/.complete"
}

# ensure_env FILE prints the prefix of the environment that the yml FILE describes, and creates it on first use.
# The prefix is named after the file's content, so a changed pin makes a new environment.
ensure_env() {
  local file=$1 hash prefix
  hash=$(grep -v '^ *#' "$file" | sha256sum) || return
  prefix=$ROOFTILE_CACHE/$(basename "$file" .yml)-${hash:0:12}
  mkdir -p "$ROOFTILE_CACHE" || return
  (
    flock 9
    [[ -e $prefix/.complete ]] || create_env "$file" "$prefix"
  ) 9>"$prefix.lock" || return
  echo "$prefix"
}

# Puts the tools of environment.yml on PATH. ROOFTILE_ENV names a prefix to use instead.
use_build_env() {
  local root
  root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
  ROOFTILE_ENV=${ROOFTILE_ENV:-$(ensure_env "$root/environment.yml")} || return
  export ROOFTILE_ENV PATH=$ROOFTILE_ENV/bin:$PATH
  # Without CMAKE_PREFIX_PATH, CMake mixes in the system's libraries.
  export CONDA_PREFIX=$ROOFTILE_ENV CMAKE_PREFIX_PATH=$ROOFTILE_ENV CXX=$ROOFTILE_ENV/bin/clang++
  # Without this, ccache passes over every file that uses a precompiled header.
  export CCACHE_SLOPPINESS=${CCACHE_SLOPPINESS:-pch_defines,time_macros}
  export CCACHE_DEPEND=1 # A miss then costs no extra run of the preprocessor.
}
