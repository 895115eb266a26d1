#!/usr/bin/env bash
# Prints what scripts may rely on, one item a line: commands, flags, spec keys, and the main JSON
# fields and CSV columns. A release saves this as tests/released/VERSION/interface.txt.
set -euo pipefail
export LC_ALL=C
: "${RAILFAB:?set it to the railfab program}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -a "$(dirname "$0")/0.1/." "$work"
cd "$work"
echo '{spec: spec.yaml, set: {trials: 1}, vary: {fail: [null, gpu001]}}' >grid.yaml
printf '%s\n' '# nThread 1 nGpus 1 minBytes 8 maxBytes 8 step: 2(factor) warmup iters: 5 iters: 20' \
  '#  Rank  0 Pid 1 on gpu001 device  0 [0x18] NVIDIA H100' \
  '#  Rank  1 Pid 1 on gpu002 device  0 [0x18] NVIDIA H100' \
  '#  size count type redop root time algbw busbw #wrong time algbw busbw #wrong' \
  '1048576 262144 float sum -1 100.0 10.49 10.49 0 100.0 10.49 10.49 0' >all_reduce.log

commands_under() {
  local help command
  help=$("$RAILFAB" "$@" --help)
  sed -nE 's/^  (-[^ ]+).*/\1/p' <<<"$help" | tr , '\n' | sed "s/^/flag ${*:-railfab} /"
  sed -nE '/^Subcommands:/,/^$/s/^  ([a-z][^ ]*).*/\1/p' <<<"$help" | while read -r command; do
    echo command "$@" "$command"
    commands_under "$@" "$command"
  done
}

spec_keys() {
  "$RAILFAB" schema | jq -r '. as $schema
    | def listed($above):
        if type != "object" then empty else
          (."$ref" // empty | (ltrimstr("#/") / "/") as $place | $schema | getpath($place) | listed($above)),
          ((.anyOf, .oneOf, .allOf) // empty | .[] | listed($above)),
          (.items | listed($above)),
          (.additionalProperties | listed($above + "*.")),
          (.properties // {} | to_entries[] | .key as $key | $above + $key, (.value | listed($above + $key + ".")))
        end;
      "key " + listed("")'
}

# fields NAME ARGUMENT...: those of the first five levels.
fields() {
  { "$RAILFAB" "${@:2}" --json 2>/dev/null || true; } | jq -er --arg name "$1" '
    select(has("errors") == ($name == "error"))
    | [paths | map(strings) | select(length <= 5) | join(".")] | unique[] | "json \($name) \(.)"'
}

columns() {
  local file
  for file in "$1"/*.csv; do
    head -1 "$file" | tr -d '\r' | tr , '\n' | sed "s|^|column $file |"
  done
}

{
  commands_under
  spec_keys
  fields error design missing.yaml
  fields design design spec.yaml -o design
  fields build build spec.yaml -o build --trials 1
  fields simulate simulate spec.yaml -o simulate
  fields simulate-flows simulate spec.yaml --flows flows.csv --explain off
  fields simulate-workload simulate spec.yaml --workload workload.yaml
  fields simulate-packet simulate spec.yaml --engine packet --size 64K -o packet
  fields tune tune spec.yaml --size 64K --tries 1
  fields compare compare spec.yaml --vary qps=1,2
  fields sweep sweep grid.yaml -o sweep
  fields trace trace spec.yaml 0 4
  fields failures failures spec.yaml
  fields expand expand spec.yaml spec.yaml --set servers.count=6 -o expand
  fields explore explore --gpus 16 --switch sn5600 --trials 1
  fields paths paths spec.yaml -o paths
  fields place place spec.yaml --servers 2
  fields jobs-list jobs list spec.yaml --state jobs.db --routes
  fields jobs-release jobs release spec.yaml 101 --state jobs.db
  fields jobs-admit jobs admit spec.yaml 101 --state jobs.db --servers 2 --replace
  fields render render spec.yaml --set servers.count=5 --target frr --since output -o render
  fields collect collect spec.yaml -o collect
  fields parse parse evidence/gpu001/perftest.txt
  fields parse-nccl-tests parse all_reduce.log
  fields diagnose diagnose evidence --spec spec.yaml
  fields commission commission spec.yaml evidence --history history.db
  for folder in design simulate packet expand paths sweep; do
    columns "$folder"
  done
} | sort -u
