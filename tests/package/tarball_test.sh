#!/bin/bash
# The tarball runs from any path: on this system's glibc, on its own, and where there is no other.
# shellcheck source=tests/package/package.sh
source "$(dirname "$0")/package.sh"
require_programs cpack dpkg-query patchelf
require_bare_root
cpack -G TGZ --config "$build/CPackConfig.cmake" -B "$scratch/made"

root=$scratch/root
home="/opt/it's my tools"
make_bare_root "$root"
mkdir -p "$root$home" "$root/www"
tar -xf "$scratch"/made/railfab-*.tar.gz -C "$root$home" --strip-components 1
ln -s "..$home/bin/railfab" "$root/bin/railfab"

# The launcher asks getconf how old the system is.
mkdir "$scratch/old" "$scratch/decoys"
printf '#!/bin/sh\necho glibc 2.17\n' >"$scratch/old/getconf"
chmod +x "$scratch/old/getconf"
# Login nodes' modules put other versions of libraries on LD_LIBRARY_PATH.
for library in "$root$home"/lib/railfab/lib{stdc++,fmt}.so*; do
  echo "not a library" >"$scratch/decoys/${library##*/}"
done

# check_process PATH: sets $outside to the libraries that it loads from outside the tarball.
check_process() {
  mkfifo "$scratch/spec"
  env -i PATH="$1" LD_LIBRARY_PATH="$scratch/decoys" "$root/bin/railfab" design "$scratch/spec" >/dev/null &
  # It is running by the time that it opens the file.
  # shellcheck disable=SC2016
  timeout 60 bash -c 'exec >"$1"; cp "/proc/$2/"{environ,maps} "$3"; cat examples/h100-256.yaml' \
    - "$scratch/spec" $! "$scratch" || fail "it did not start"
  wait $! || fail "it did not design"
  rm "$scratch/spec"
  diff <(tr '\0' '\n' <"$scratch/environ" | grep -vE '^(PWD|SHLVL|_)=' | sort) \
    <(printf '%s\n' "LD_LIBRARY_PATH=$scratch/decoys" "PATH=$1") >&2 || fail "its children would get another environment"
  outside=$(awk -v home="$root$home" '/\.so/ && !index($0, home)' "$scratch/maps")
  rm -f "$scratch"/{environ,maps}
}
check_process "$PATH"
[[ $outside == *libc.so* && $outside != *stdc++* ]] || fail "on a new system it loads: $outside"
check_process "$scratch/old:$PATH"
[[ -z $outside ]] || fail "on an old system it loads: $outside"
check_main_job "$scratch/job" "$root/bin/railfab"

notices=$root$home/share/doc/railfab/third-party
for package in libc6 libmetis5 libssl3; do
  [[ -s $notices/$package.txt ]] || fail "no notice for $package"
  grep -q "^$package: source" "$notices/SOURCES.txt" || fail "no source for $package"
done
[[ -z $(find "$root" -name 'libmpi*') ]] || fail "it bundles MPI"

# Two ranks find the module, which finds the system's MPI, on either glibc.
if [[ -f $build/librailfab-mpi.so ]] && command -v mpirun >/dev/null; then
  echo "{spec: $scratch/job/pod.yaml, set: {servers.count: 2}, seeds: [1, 2]}" >"$scratch/study.yaml"
  "$RAILFAB" sweep "$scratch/study.yaml" -o "$scratch/alone" >/dev/null
  for path in "$PATH" "$scratch/old:$PATH"; do
    PATH=$path TMPDIR=$scratch alone --mount-proc sh -c 'busybox ip link set lo up && exec "$@"' - \
      timeout 60 mpirun --allow-run-as-root --oversubscribe -n 2 \
      "$root/bin/railfab" sweep "$scratch/study.yaml" -o "$scratch/ranks" >/dev/null
    cmp "$scratch"/{alone,ranks}/results.csv || fail "two ranks give other results"
    rm -r "$scratch/ranks"
  done
else
  echo "skipped: the sweep over ranks, which needs Open MPI"
fi

in_root() { alone --root "$root" --wd /job /bin/busybox env -i PATH=/bin "$@"; }
check_main_job "$root/job" in_root railfab

# glibc may load modules to check text and to look names up.
printf 'name: caf\xe9\n' | { in_root railfab design - 2>&1 || true; } | grep -q 'not UTF-8' ||
  fail "text is not checked"
echo '127.0.0.1 prometheus.test' >"$root/etc/hosts"
answer=$(in_root sh -c 'busybox ip link set lo up && busybox httpd -p 127.0.0.1:9090 -h /www &&
  railfab diagnose http://prometheus.test:9090 --spec pod.yaml --before now-1d' 2>&1 || true)
[[ $answer == *404* ]] || fail "it did not reach a server by name: $answer"
