#!/bin/bash
# Completion in the real shells, the manual page in man, and colour on a terminal.
# shellcheck disable=SC2016  # The dollars are for those shells.
# shellcheck source=tests/package/package.sh
source "$(dirname "$0")/package.sh"
require_programs fish man script zsh

cp examples/h100-256.yaml "$scratch/pod.yaml"
cd "$scratch"
mkdir results
touch "my flows.csv" results.txt
"$RAILFAB" completion bash >script.bash
"$RAILFAB" completion zsh >_railfab
"$RAILFAB" completion fish >script.fish

afresh() { env -i PATH="$PATH" HOME="$scratch" LC_ALL=C.UTF-8 TERM=xterm "$@"; }
on_terminal() { afresh timeout 120 script --quiet --command "$1" /dev/null; }

# What is typed before Tab, and what Tab adds.
cat >cases <<'CASES'
simu|late
--vers|ion
lab do|wn
jobs admit pod.yaml --dry|-run
simulate po|d.yaml
simulate pod.yaml --coll|ective
simulate pod.yaml --collective alltoa|ll
simulate pod.yaml --lb=wei|ghted
simulate pod.yaml --pxn of|f
simulate pod.yaml --flows my| flows.csv
simulate pod.yaml --seed po|
simulate --hosts a:b --set a=b --js|on
paths pod.yaml --lb wei|
design pod.yaml --coll|
build pod.yaml -o res|ults
lab test --only sess|ions
explore --server dgx-a|100
completion z|sh
CASES

# check_tab SHELL SETUP
check_tab() {
  rm -f got
  {
    echo "$2; "'railfab() { echo "$*" >>got; }'
    sed 's/^/railfab /; s/|.*/\t/' cases
    echo exit
  } | on_terminal "$1" >screen
  diff <(tr -d '|' <cases) <(sed 's|[/=]$||' got) || fail "Tab in $1, after $2"
}
check_tab 'bash --norc' 'source script.bash'
check_tab 'zsh -f' 'fpath+=($PWD); autoload compinit; compinit -u'
check_tab 'zsh -f' 'autoload compinit; compinit -u; source ./_railfab'

# For each line of standard input, a line of what fish offers. It has those that merely contain the
# letters left out.
fish_offers() {
  afresh fish --no-config -c 'function railfab; end; source script.fish
    while read line
      set word (string split " " -- $line)[-1]
      echo (complete -C "railfab $line" | string split -f1 \t | string match -- "$word*" | sort -u)
    end'
}
diff <(sed -E 's/.* ([^ |]*\|)/\1/; s/.*\|$//; s/\|//' cases) \
  <(cut -d'|' -f1 cases | fish_offers | sed 's|/$||') || fail "Tab in fish"

"$RAILFAB" manual | afresh MANWIDTH=80 man --warnings=w -l - >page 2>warnings
[[ ! -s warnings ]] || fail "$(cat warnings)"
flags_after() { sed -nE "s/^ {$1}(-\w, ?)?(--[a-z0-9-]+).*/\2/p" | LC_ALL=C sort -u | paste -sd' '; }

# check_command WORD...: its flags in --help are those of the manual, and so are its commands'.
check_command() {
  local help command
  help=$("$RAILFAB" "$@" --help)
  echo "$* --" >>asked
  flags_after 2 <<<"$help" >>flags
  if (($# > 0)); then
    diff <(grep -vE -- '^  (-h,--help|--json) ' <<<"$help" | flags_after 2) \
      <(sed -nE "/^   $*\$/,/^ {0,3}\w/p" page | flags_after 7) || fail "the manual of $*"
  fi
  while read -r command; do
    check_command "$@" "$command"
  done < <(sed -nE '/^Subcommands:/,$s/^  (\w+).*/\1/p' <<<"$help")
}
check_command
grep -qx 'jobs admit --' asked || fail "--help led to no commands"
fish_offers <asked | diff flags - || fail "fish offers other flags than --help lists"

check_colour() {
  local severity=$1 command="'$RAILFAB' design $2" setting
  for setting in '' NO_COLOR=; do
    [[ $(on_terminal "$setting $command" </dev/null) == *$'m'"$severity"$'\e[0m: '* ]] ||
      fail "no colour with '$setting'"
  done
  for setting in "NO_COLOR=0 $command" "TERM=dumb $command" "$command 2>&1 | cat"; do
    on_terminal "$setting" </dev/null >screen
    grep -q ": $severity: " screen || fail "no $severity from $setting"
    ! grep -E $'\e\\[[0-9;]*m' screen || fail "colour from $setting"
  done
}
check_colour error missing.yaml
check_colour warning 'pod.yaml --set backend.torus.dimensions=2'
