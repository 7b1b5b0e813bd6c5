# shellcheck shell=bash
# The browser of the tests, from the system's packages. These run in the repository's root.

have_chromium() { [[ -n ${ROOFTILE_CHROMIUM-}$(type -P chromium chromium-browser google-chrome || true) ]]; }

install_chromium() {
  local as_root=(env)
  [[ $EUID -eq 0 ]] || as_root=(sudo)
  if ! have_chromium && hash apt-get "${as_root[0]}" 2>/dev/null; then
    echo "The browser tests need Chromium. Installing it needs root."
    "${as_root[@]}" apt-get update -qq && "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -y -qq --no-install-recommends chromium fonts-liberation
  fi
  have_chromium && return
  echo "Install Chromium with your package manager, or name its program in ROOFTILE_CHROMIUM." >&2
  return 1
}

# It waits for an installation that is under way. A service that apt starts must not inherit the lock.
ensure_chromium() { (flock 9 && install_chromium 9>&-) 9>build/chromium.lock; }

# Root installs it while the environments download. Anyone else is asked for a password, so before the tests start.
# After a failure, the tests try again and report it.
start_installing_chromium() {
  if [[ $EUID -eq 0 ]]; then (ensure_chromium </dev/null >build/chromium.log 2>&1 &); else ensure_chromium || true; fi
}
