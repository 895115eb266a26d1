// From an edit to its result under `serve`, asked for as the page does: it has the text checked,
// and then asks for the two parts of the first screen at once.
#include <fmt/core.h>
#include <httplib.h>

#include <fstream>
#include <future>
#include <nlohmann/json.hpp>
#include <thread>

#include "benchmarks.h"
#include "command_runs.h"
#include "core/text.h"
#include "stopwatch.h"
#include "system/os/process.h"

namespace railfab::bench {
namespace {

constexpr int kEditedGpus = 1024;
constexpr int kTimedEdits = 9;
constexpr Seconds kEditTarget{0.2};

// The name differs each time, so that no edit finds its design in the server's cache.
std::string edited_spec(int edit, std::string_view backend_key) {
  return fmt::format(
      "name: edit-{}\nservers: {{count: {}, model: dgx-h100}}\n"
      "backend:\n  switch: {{ports: 64, speed: 400G}}\n  {}\n",
      edit, kEditedGpus / kGpusPerServer, backend_key);
}

int port_of(const Process& server) {
  while (!server.output().ends_with("}\n")) {
    if (server.has_ended()) {
      throw std::runtime_error("railfab serve ended: " + server.errors());
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return nlohmann::json::parse(server.output()).at("port");
}

void ask_server(int port, const std::string& part, const std::string& spec) {
  const httplib::MultipartFormDataItems form{{"details", nlohmann::json{{"spec", spec}}.dump()}};
  const auto reply = httplib::Client("127.0.0.1", port).Post("/internal/" + part, form);
  if (!reply || reply->body.find("{\"bytes\":") == std::string::npos) {
    throw std::runtime_error(fmt::format("no answer for {}: {}", part, reply ? reply->body : ""));
  }
}

Seconds time_edit(int port, const std::string& spec) {
  Stopwatch watch;
  ask_server(port, "live-check", spec);
  auto summary = std::async(std::launch::async, ask_server, port, "summary", spec);
  ask_server(port, "headline", spec);
  summary.get();
  return watch.lap();
}

}  // namespace

bool bench_serve() {
  int edits = 0;
  std::ofstream("served.yaml") << edited_spec(edits, "");
  const Process server(
      {.words = {RAILFAB_PROGRAM, "serve", "served.yaml", "--port", "0", "--json"}, .timeout = {}});
  const int port = port_of(server);
  std::vector<Row> rows{{"edit", "GPUs", "median ms", "slowest ms", "target"}};
  for (const char* key : {"topology: rail-optimized", "topology: fat-tree", "oversubscription: 3",
                          "load_balancing: srv6"}) {
    std::vector<Seconds> times(kTimedEdits);
    std::ranges::generate(times, [&] { return time_edit(port, edited_spec(++edits, key)); });
    std::ranges::sort(times);
    const Seconds median = times[times.size() / 2];
    rows.push_back(
        {key, with_commas(kEditedGpus), fmt::format("{:.0f}", median.count() * 1e3),
         fmt::format("{:.0f}", times.back().count() * 1e3),
         verdict(fmt::format("{:.0f} ms", kEditTarget.count() * 1e3), median <= kEditTarget)});
  }
  fmt::print("{}\n", format_table("lrrrl", rows));
  return true;
}

}  // namespace railfab::bench
