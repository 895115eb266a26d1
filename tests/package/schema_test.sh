#!/bin/bash
# An independent validator agrees with the reader on `railfab schema`.
# shellcheck disable=SC2016  # The dollars are jq's.
# shellcheck source=tests/package/package.sh
source "$(dirname "$0")/package.sh"
require_programs /usr/bin/jsonschema jq yq
"$RAILFAB" schema >"$scratch/schema.json"

# judge pass|fail [SCHEMA]: each line of standard input is JSON that must do so. The validator is
# slow to start, so it gets them as one list. It checks the schema first.
judge() {
  jq --slurp . >"$scratch/list.json"
  jq '{"$schema", definitions, type: "array", items: '"${2:-del(.definitions)}"'}' \
    "$scratch/schema.json" >"$scratch/of-list.json"
  /usr/bin/jsonschema --error-format $'{error.path[0]} {error.message}\n' \
    -i "$scratch/list.json" "$scratch/of-list.json" 2>"$scratch/errors" || true
  jq -e 'length > 0' "$scratch/list.json" >/dev/null || fail "there is nothing to judge"
  if [[ $1 == pass ]]; then
    [[ ! -s $scratch/errors ]] || fail "$(cat "$scratch/errors")"
    return
  fi
  [[ -s $scratch/errors ]] || fail "the schema takes all of $(cat "$scratch/list.json")"
  local passed
  passed=$(jq -c "del(.[$(cut -d' ' -f1 "$scratch/errors" | paste -sd,)])[]" "$scratch/list.json")
  [[ -z $passed ]] || fail "the schema takes $passed"
}

# judge_beside_reader pass|fail EXIT: each line of standard input is added to the least spec.
judge_beside_reader() {
  local spec status
  sed 's/^/--- /' |
    yq -c '{servers: {count: 4}, backend: {switch: {ports: 64, speed: "400G"}}} * .' >"$scratch/specs"
  judge "$1" <"$scratch/specs"
  while read -r spec; do
    status=0
    "$RAILFAB" design - <<<"$spec" &>"$scratch/output" || status=$?
    ((status == $2)) || fail "the reader exits $status on $spec: $(cat "$scratch/output")"
  done <"$scratch/specs"
}

echo "The examples, the starter with every key on, and the built-in catalogue pass"
yq -c . examples/*.yaml examples/packets/*.yaml >"$scratch/examples"
{
  cat "$scratch/examples"
  "$RAILFAB" init | sed -E 's/^( *)# (\w+:)/\1\2/' | yq -c .
  for kind in $(jq -r '.definitions.catalog.properties | keys - ["file", "prices"] | .[]' "$scratch/schema.json"); do
    yq -c "{catalog: {$kind: .}}" "catalog/$kind.yaml"
  done
} | judge pass

echo "Each key is described, and takes its own example"
jq -e '[.definitions[].description] | all' "$scratch/schema.json" >/dev/null || fail "a key has no help"
jq -c '.definitions | to_entries[] | {(.key): .value.examples[]?}' "$scratch/schema.json" |
  judge pass '{properties: .definitions}'

echo "A misspelt key fails at every depth, but in the maps whose keys the user chooses"
jq -c --slurp '[.[] | paths | select(last | type == "string") | map(if type == "number" then 0 else . end)]
  | unique[]
  | select(.[:-1] | map(strings) | join(".")
    | test("^(naming|nccl.env|catalog.\\w+|monitoring.\\w+)$|(ends|hwsku|match)$") | not)
  | .[-1] += "x" | . as $path | null | setpath($path; 1)' "$scratch/examples" | judge fail

echo "Other spellings pass both"
judge_beside_reader pass 0 <<'SPECS'
{servers: {NIC-Speed: 400 Gbps, Scale Up: {GPUs: '8'}, gpu_direct: no, names: [a, b, c, d]}}
{backend: {topology: Rail Optimised, load_balancing: SRv6_Spray, oversubscription: 3}}
{backend: {frr_version: 10.3, bfd: off, switch: [sn5600, {model: SN5600}], uplinks: [32]}}
{servers: {max_count: '1,024'}}
{site: , tenants: [], extra_config: , paths: {drain: []}}
{tenants: {name: a, servers: [gpu001, gpu002]}, hosts: {interfaces: 'rail[0-7]'}}
{acceptance: {drills: 'uplink, spine'}, site: {media: 'dac, single-mode'}}
{catalog: {switches: {ours: {like: sn5600}}}, backend: {switch: ours}}
{reliability: {shared_services: [dns, {name: scheduler}]}}
SPECS

echo "Bad values fail both"
judge_beside_reader fail 2 <<'SPECS'
{backend: {topology: fat-three}}
{backend: {switch: [{ports: 64, speed: 400G, sonic: {platfrom: a}}]}}
{servers: {gpus: 129}}
{servers: {gpus: 1.5}}
{servers: {count: [4]}}
{servers: {scale_up: 8}}
{storage: {shared_with: frontend}}
{nccl: {env: {NCCL_DEBUG: [INFO]}}}
{qos: {ecn: [{kmin: 1M, pmx: 1%}]}}
SPECS

echo "Editors are offered names"
for pair in topology=dragonfly switch=sn5600 media=dac; do
  jq -e --arg key "${pair%=*}" --arg name "${pair#*=}" '.definitions
    | .[.backend.properties[$key]["$ref"] | ltrimstr("#/definitions/")].anyOf[0].enum | index($name)' \
    "$scratch/schema.json" >/dev/null || fail "$pair is not offered"
done
