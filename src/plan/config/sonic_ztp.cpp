// The sections and plugins are those of sonic-net/sonic-ztp, which runs them in order of name.
#include <fmt/format.h>

#include "core/shell.h"
#include "plan/config/sonic.h"

namespace railfab {
namespace {

// Names and the URL are plain, so they need no escapes. The script is downloaded with the rest,
// since `config reload` takes the management port down for a while.
constexpr std::string_view kZtpJson = R"({{
  "ztp": {{
    "01-download": {{
      "files": [
{downloads}
      ],
      "halt-on-failure": true
    }},
    "02-prepare": {{
      "plugin": {{"url": "file://{folder}/ztp.sh", "ignore-section-data": true, "args": "prepare"}},
      "halt-on-failure": true
    }},
    "03-configdb-json": {{
      "url": {{"source": "file://{folder}/config_db.json", "destination": "/etc/sonic/config_db.json"}},
      "halt-on-failure": true
    }},
    "04-hash-seed": {{
      "plugin": {{"url": "file://{folder}/ztp.sh", "ignore-section-data": true, "args": "seed"}}
    }}
  }}
}}
)";

constexpr std::string_view kZtpScript = R"sh(#!/bin/sh
# Written by railfab. ztp.json runs it before and after it loads config_db.json.
set -eu
cd {folder}

prepare() {{
  wanted={serial}
  found=$(decode-syseeprom -s | tr -d '[:cntrl:]' | tr '[:upper:]' '[:lower:]')
  if [ -n "$wanted" ] && [ "$found" != "$wanted" ]; then
    echo "this box is $found, and the inventory has $wanted for {name}" >&2
    exit 1
  fi
  mkdir -p /etc/sonic/frr
  cat {frr} >/etc/sonic/frr/frr.conf
}}

# swss starts anew with the config. This gives it five minutes.
seed() {{
  for _ in $(seq 60); do
    docker cp hash_seed.json swss:/ && docker exec swss swssconfig /hash_seed.json && return
    sleep 5
  done
  exit 1
}}

case ${{1:-}} in
  prepare) prepare ;;
  seed) seed ;;
  *) echo "usage: $0 prepare|seed" >&2; exit 2 ;;
esac
)sh";

constexpr std::string_view kZtpFolder = "/etc/sonic/railfab";

}  // namespace

std::vector<File> sonic_ztp_files(const InventorySpec& inventory, const ManagedDevice& device,
                                  bool has_more_frr) {
  const std::string frr = has_more_frr ? "frr.conf frr-sonic.conf" : "frr.conf";
  std::vector<std::string> downloads;
  for (const std::string& name : split("ztp.sh config_db.json hash_seed.json " + frr, ' ')) {
    downloads.push_back(
        fmt::format(R"(        {{"url": {{"source": "{0}/{1}/{2}", "destination": "{3}/{2}"}}}})",
                    inventory.url, device.name, name, kZtpFolder));
  }
  return {
      {"ztp.json", fmt::format(kZtpJson, fmt::arg("folder", kZtpFolder),
                               fmt::arg("downloads", fmt::to_string(fmt::join(downloads, ",\n"))))},
      {"ztp.sh", fmt::format(kZtpScript, fmt::arg("folder", kZtpFolder),
                             fmt::arg("serial", shell_word(to_lower(device.serial))),
                             fmt::arg("name", device.name), fmt::arg("frr", frr))}};
}

}  // namespace railfab
