#!/usr/bin/env bash
# Install a wheel or a git URL into a new environment, and run the demo from it, as a new user would.
set -euo pipefail
place=$(mktemp -d)
trap 'chmod -R u+w "$place"; rm -rf "$place"' EXIT
cd "$place"
unset PYTHONPATH PARSUITE_DATA

"${PYTHON:-python3}" -m venv environment
environment/bin/python -m pip install --quiet --disable-pip-version-check "$1"
chmod -R a-w environment
touch installed

PARSUITE_CACHE=$place/cache environment/bin/parsuite demo
test -s demo-output/report.html

# Permissions do not stop root, so look for what was written.
written=$(find environment -newer installed -type f)
if [ -n "$written" ]; then
    echo "The demo wrote into its installation: $written" >&2
    exit 1
fi
