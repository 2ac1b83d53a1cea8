#!/usr/bin/env bash
# Install a wheel into a fresh environment, and use it from outside the checkout.
# Usage: tools/check_wheel.sh PYTHON, where PYTHON has the `build` package.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# `build` makes the wheel from the sdist, so this checks both.
"$1" -m build --outdir "$scratch" "$checkout" >"$scratch/build.log" || { cat "$scratch/build.log"; exit 1; }
"$1" -m venv "$scratch/env"
cd "$scratch"
wheel=$(echo ./*.whl)
env/bin/pip install --quiet --no-compile "${wheel}[notebooks]"

installed=$(env/bin/python -c "import dlref; print(dlref.__path__[0])")
same() { diff --recursive --brief --exclude=__pycache__ --exclude='.*' --exclude=course "$@"; }
same "$checkout/dlref" "$installed"
same "$checkout/notebooks" "$installed/course/notebooks"
same "$checkout/docs" "$installed/course/docs"

env/bin/dlref notebooks copy
echo "my answers" >copy/03_padding.ipynb
env/bin/dlref notebooks copy
grep --quiet "my answers" copy/03_padding.ipynb

# The first notebook and the last three use the photographs, the trained network and ONNX.
env/bin/jupyter execute copy/00_*.ipynb copy/2[6-8]_*.ipynb
echo "The wheel works."
