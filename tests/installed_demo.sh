#!/usr/bin/env bash
# Install a wheel or a git URL into a new environment, and use it as a new user would.
# If ENCODER names a pretrained encoder, the extra `neural` is then added, and every kind is trained.
set -euo pipefail
network=$(cd "$(dirname "$0")" && pwd)/released/format-2/network.parsuite
place=$(mktemp -d)
trap 'chmod -R u+w "$place"; rm -rf "$place"' EXIT
cd "$place"
unset PYTHONPATH PARSUITE_DATA

"${PYTHON:-python3}" -m venv environment
environment/bin/python -m pip install --quiet --disable-pip-version-check "$1"
chmod -R a-w environment
touch installed

export PARSUITE_CACHE=$place/cache
environment/bin/parsuite demo
test -s demo-output/report.html
environment/bin/parsuite eval sample:test --model "$network"

# Permissions do not stop root, so look for what was written.
written=$(find environment -newer installed -type f)
if [ -n "$written" ]; then
    echo "The demo wrote into its installation: $written" >&2
    exit 1
fi

chmod -R u+w environment
environment/bin/parsuite train sample:dev -o mine.parsuite
echo "Great food. Slow service." > notes.txt
environment/bin/parsuite parse mine.parsuite notes.txt | grep '^# text = Slow service.$'

environment/bin/python -m pip install --quiet --disable-pip-version-check 'parsuite[server]'  # the one that is installed
port=$(environment/bin/python -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
environment/bin/parsuite serve mine.parsuite --port "$port" &
server=$!
answer=$(curl --silent --noproxy '*' --retry 60 --retry-delay 1 --retry-connrefused \
    -F data=@notes.txt -F tokenizer= -F tagger= -F parser= "http://127.0.0.1:$port/process") || true
kill $server
wait $server || true
[[ $answer == *'# text = Slow service.'*'\troot\t'* ]] || { echo "The server answered: $answer" >&2; exit 1; }

if [ -n "${ENCODER:-}" ]; then
    environment/bin/python -m pip install --quiet --disable-pip-version-check ${TORCH:-torch}
    environment/bin/python -m pip install --quiet --disable-pip-version-check 'parsuite[neural]'
    environment/bin/parsuite train sample:train --kind network --epochs 5 -o network.parsuite
    environment/bin/parsuite adapt sample:train --target sample:raw --teacher "$ENCODER" --effort low --epochs 2 \
        --save-teacher transformer.parsuite -o student.parsuite
    for model in network transformer student; do
        environment/bin/parsuite eval sample:test --model $model.parsuite
    done
fi
