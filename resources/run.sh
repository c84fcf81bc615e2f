#!/bin/sh
# Runs a command in the project's environment on macOS or Linux, after installing whatever is missing.
#     sh resources/run.sh main.py
set -eu
checkout=$(cd "$(dirname "$0")/.." && pwd)
tools=$checkout/.tools
PATH=$tools/bin:$PATH

is_installed() {
    [ "$(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null)" = installed ]
}

# Qt's wheels leave these to the system, and Debian's own Python comes without pip.
if command -v apt-get >/dev/null; then
    missing=""
    for package in libegl1 libgl1 libdbus-1-3 libfontconfig1 fonts-dejavu-core libxkbcommon-x11-0 \
        libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0; do
        is_installed "$package" || missing="$missing $package"
    done
    is_installed libglib2.0-0 || is_installed libglib2.0-0t64 || missing="$missing libglib2.0-0"
    command -v uv >/dev/null || python3 -m pip --version >/dev/null 2>&1 || missing="$missing python3-pip"
    if [ -n "$missing" ]; then
        echo "Installing$missing"
        as_root=$([ "$(id -u)" = 0 ] || echo sudo)
        $as_root apt-get update -qq
        $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing >/dev/null
    fi
fi

# Any Python will do to fetch uv, which gets a newer one if need be. Nothing is added to the system's Python.
command -v uv >/dev/null || python3 -m pip install --quiet --target "$tools" uv

exec uv run --project "$checkout" "$@"
