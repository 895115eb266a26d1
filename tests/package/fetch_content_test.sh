#!/bin/bash
# Another project builds the library from a git URL, without Node or the program's libraries, and
# keeps its own flags.
# shellcheck source=tests/package/package.sh
source "$(dirname "$0")/package.sh"
require_programs cmake git jq ninja

# The files as they are now, whatever has been committed. The page and the tests are left out.
repository=$scratch/railfab
mkdir "$repository"
cp -r CMakeLists.txt catalog cmake include src "$repository"
(
  cd "$repository"
  export GIT_CONFIG_GLOBAL=/dev/null
  git init --quiet --initial-branch main
  git add .
  git -c user.name=test -c user.email=test@railfab.invalid commit --quiet --message "The checkout"
)

cp -r examples/library "$scratch/example"
CCACHE_BASEDIR=$scratch build_project "$scratch/example" "$scratch/built" \
  -DRAILFAB_GIT="file://$repository" -DCMAKE_DISABLE_FIND_PACKAGE_{CLI11,SQLite3,OpenSSL,PkgConfig}=ON \
  -DCMAKE_CXX_COMPILER_LAUNCHER="$(build_setting CMAKE_CXX_COMPILER_LAUNCHER)"
check_example "$scratch/built/lose_a_spine"

flags=$(jq -r '.[] | select(.file | endswith("lose_a_spine.cpp")).command' "$scratch/built/compile_commands.json")
[[ $flags == *railfab-src/include* ]] || fail "the example's command is: $flags"
! grep -E -- ' -(W|f|O|D|std=\S*20)|railfab-src/src' <<<"$flags" || fail "railfab's flags reach the example"
! grep -E '^(CPACK_|CMAKE_BUILD_TYPE:STRING=.)' "$scratch/built/CMakeCache.txt" ||
  fail "railfab changes its parent's settings"
