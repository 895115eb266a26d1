// From files, folders and servers to what a cluster in service has recorded.
#pragma once
#include "analysis/slowdown/slowdown.h"
#include "system/os/http_client.h"

namespace railfab {

/// Fills in the recording and the jobs, and fits the timeline to replies with a long step. A source
/// is a path, `-` or a Prometheus server's URL.
void load_history(ServiceHistory& history, const std::vector<std::string>& sources, Seconds timeout,
                  Warnings& warnings, Progress& progress);

/// Asks for each of the signals. What is too slow or too large for the server is asked in parts.
void query_prometheus(const HttpServer& server, const ServiceHistory& history, Recorder& recorder,
                      Warnings& warnings, Progress& progress);

/// Records the series of a reply, and passes the server's warnings on. Gives its error.
std::optional<std::string> record_replies(File file, Recorder& recorder, Warnings& warnings);

constexpr Bytes kLargestReply{std::int64_t{2} << 30};

}  // namespace railfab
