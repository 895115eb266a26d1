#!/bin/bash
# Another project finds the installed library, after it has been moved, and gets the commands'
# figures from it.
# shellcheck source=tests/package/package.sh
source "$(dirname "$0")/package.sh"
require_programs cmake ninja nm
require_library

cmake --install "$build" --component library --prefix "$scratch/first"
prefix="$scratch/moved here"
mv "$scratch/first" "$prefix"

exported=$(nm --dynamic --defined-only --demangle "$prefix/lib/librailfab.so" | cut -d' ' -f3-)
! grep -vE '^([a-z ]+ for )?railfab::api::' <<<"$exported" || fail "it exports more than the API"

build_project tests/package/figures "$scratch/figures" -DCMAKE_PREFIX_PATH="$prefix"
"$scratch/figures/figures"
