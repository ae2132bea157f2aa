#!/bin/sh
# Usage: make-venv.sh PYTHON DIRECTORY. Makes a virtual environment that has pip.
set -eu
python=$1 venv=$2

"$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' || {
    echo "Python 3.11 or newer is needed; name it with: make PYTHON=python3.11" >&2
    exit 1
}
"$venv/bin/python" -m pip --version >/dev/null 2>&1 && exit 0

echo "Setting up $venv (once)"
if "$python" -c 'import ensurepip' 2>/dev/null; then
    exec "$python" -m venv "$venv"
fi

# Debian and Ubuntu keep ensurepip in a package of its own. Any other pip can stand in for it.
"$python" -m venv --without-pip "$venv"
"$python" -m pip --python "$venv/bin/python" install --quiet pip 2>/dev/null && exit 0
uv pip install --quiet --python "$venv/bin/python" pip 2>/dev/null && exit 0
if [ "$(id -u)" = 0 ] && apt-get update -qq && apt-get install -qq -y python3-venv; then
    exec "$python" -m venv "$venv"
fi
echo "This Python has neither venv nor pip; install them: sudo apt-get install python3-venv" >&2
exit 1
