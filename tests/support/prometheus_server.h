#pragma once
#include <fmt/core.h>

#include <csignal>
#include <deque>
#include <regex>
#include <thread>

#include "series/writers.h"
#include "support/temp_folder.h"

namespace railfab {

/// A real Prometheus on loopback, which holds the series of simulated clusters.
class PrometheusServer {
 public:
  static bool is_installed() {
    return std::system("command -v prometheus >/dev/null && command -v promtool >/dev/null") == 0;
  }

  /// Its output goes to `log` in the folder.
  PrometheusServer(const TempFolder& folder, const std::deque<series::Case>& cases,
                   const std::string& flags = "") {
    {
      std::ofstream out(folder.path("series.txt"));
      for (const series::Case& source : cases) {
        write_open_metrics(source, out);
      }
      out << series::kOpenMetricsEnd;
    }
    folder.write("prometheus.yml", "");
    const std::string start = fmt::format(
        "cd '{}' && promtool tsdb create-blocks-from --max-block-duration=1000h openmetrics "
        "series.txt data >log 2>&1 && {{ timeout 290 prometheus --config.file=prometheus.yml "
        "--storage.tsdb.path=data --storage.tsdb.retention.time=100y "
        "--web.listen-address=127.0.0.1:0 {} >log 2>&1 & echo $! >pid; }}",
        folder.path().string(), flags);
    if (std::system(start.c_str()) == 0) {
      std::istringstream(folder.read("pid")) >> pid_;
      address = wait_for_address(folder);
    }
  }
  PrometheusServer(const PrometheusServer&) = delete;
  PrometheusServer& operator=(const PrometheusServer&) = delete;
  ~PrometheusServer() {
    if (pid_ > 0) {
      kill(pid_, SIGTERM);
    }
  }

  /// Empty if it has not started.
  std::string address;

 private:
  static std::string wait_for_address(const TempFolder& folder) {
    const std::regex listening(R"(Listening on" address=(127\.0\.0\.1:\d+))");
    for (int round = 0; round < 1200; ++round) {
      const std::string log = folder.read("log");
      std::smatch found;
      if (log.find("Server is ready") != std::string::npos &&
          std::regex_search(log, found, listening)) {
        return "http://" + found[1].str();
      }
      std::this_thread::sleep_for(std::chrono::milliseconds{50});
    }
    return "";
  }

  int pid_ = 0;
};

}  // namespace railfab
