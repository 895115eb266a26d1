#!/bin/bash
# dpkg installs the .deb into a root of its own, where everything in it works.
# shellcheck source=tests/package/package.sh
source "$(dirname "$0")/package.sh"
require_programs cpack dpkg dpkg-shlibdeps file jq man readelf
require_bare_root
require_library
cpack -G DEB --config "$build/CPackConfig.cmake" -B "$scratch/made"
deb=$(echo "$scratch"/made/railfab_*.deb)

[[ "railfab $(dpkg-deb --field "$deb" Version)" == "$("$RAILFAB" --version)" ]] || fail "the version"
depends=$(dpkg-deb --field "$deb" Depends)
[[ $depends != *mpi* ]] || fail "it depends on MPI: $depends"
dpkg-deb --contents "$deb" | awk '$2 != "root/root" { print; exit 1 }' || fail "a file is not root's"

# With a copy of this machine's list of packages, dpkg checks the dependencies.
root=$scratch/root
make_bare_root "$root"
mkdir -p "$root/var/lib/dpkg"
cp /sbin/ldconfig "$root/bin/"
in_root() { PATH=$PATH:/usr/sbin:/sbin:/bin alone dpkg --root "$root" --log /dev/null --path-include '/*' "$@"; }
cp /var/lib/dpkg/status "$root/var/lib/dpkg/"
in_root --install "$deb" 2>"$scratch/errors" || fail "$(tail "$scratch/errors")"

grep -q librailfab "$root/etc/ld.so.cache" || fail "the loader does not know the library"

usr=$root/usr
for library in $(readelf --dynamic "$usr/bin/railfab" "$usr/lib/librailfab.so" |
  sed -n 's/.*NEEDED.*\[\(.*\)\]/\1/p' | sort -u); do
  owners=$(dpkg-query --search "*-linux-gnu/$library" | cut -d: -f1)
  grep -qwF "$owners" <<<"$depends" || fail "nothing in '$depends' gives $library"
done

check_main_job "$scratch/job" "$usr/bin/railfab"
"$usr/bin/railfab" design "$usr/share/doc/railfab/examples/custom.yaml" >/dev/null
MANPATH=$usr/share/man man railfab >"$scratch/manual"
grep -q 'railfab build SPEC' "$scratch/manual" || fail "man does not show the page"
while read -r file words; do
  # shellcheck disable=SC2086
  "$RAILFAB" $words | cmp - "$usr/share/$file"
done <<'FILES'
railfab/spec.schema.json schema
bash-completion/completions/railfab completion bash
zsh/vendor-completions/_railfab completion zsh
fish/vendor_completions.d/railfab.fish completion fish
FILES
cmp LICENSE "$usr/share/doc/railfab/copyright"
grep -q '^preact ' "$usr/share/doc/railfab/third-party/report-page.txt" || fail "the page's notices"
[[ ! -f $build/librailfab-mpi.so || -f $usr/lib/railfab/librailfab-mpi.so ]] || fail "no MPI module"

build_project "$usr/share/doc/railfab/examples/library" "$scratch/example" -DCMAKE_PREFIX_PATH="$usr"
check_example "$scratch/example/lose_a_spine"

in_root --purge railfab 2>"$scratch/errors" || fail "$(tail "$scratch/errors")"
[[ ! -e $usr ]] || fail "files are left: $(find "$usr")"
