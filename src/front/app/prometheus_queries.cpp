#include <fmt/format.h>

#include "front/app/history_input.h"

namespace railfab {
namespace {

class RangeQuery {
 public:
  RangeQuery(const HttpServer& server, std::string query, const Timeline& timeline,
             Recorder& recorder, Warnings& warnings, Progress& progress)
      : server_(server),
        query_(std::move(query)),
        timeline_(timeline),
        recorder_(recorder),
        warnings_(warnings),
        progress_(progress) {}

  /// Halves share a point, so that no increase of a counter is lost between them.
  void ask(int first_cell, int last_cell, int splits_left) {
    const auto refusal = try_asking(first_cell, last_cell);
    if (!refusal) {
      return;
    }
    if (splits_left == 0) {
      throw EnvironmentError(
          {"failed_query",
           {server_.name()},
           fmt::format("{} fails even in parts: {}", query_, printable(*refusal)),
           "try later, raise --timeout, or narrow the series with monitoring.match"});
    }
    const int middle = (first_cell + last_cell) / 2;
    ask(first_cell, middle, splits_left - 1);
    ask(middle, last_cell, splits_left - 1);
  }

 private:
  /// Gives the reason if a smaller query may do, and throws if none would.
  std::optional<std::string> try_asking(int first_cell, int last_cell) {
    auto reply = server_.get("/api/v1/query_range",
                             {{"query", query_},
                              {"start", to_text(timeline_.start_of(first_cell))},
                              {"end", to_text(timeline_.start_of(last_cell))},
                              {"step", fmt::format("{:.0f}", timeline_.step().count())},
                              {"timeout", fmt::format("{:.3f}", server_.timeout.count())}},
                             kLargestReply, progress_);
    if (!reply) {
      return fmt::format("no reply came in {} s", server_.timeout.count());
    }
    const int status = reply->status;
    const bool is_from_api = reply->body.find(R"("status")") != std::string::npos;
    std::string message = fmt::format("HTTP status {}", status);
    if (is_from_api) {
      const auto error =
          record_replies({server_.name(), std::move(reply->body)}, recorder_, warnings_);
      if (!error && status / 100 == 2) {
        return std::nullopt;
      }
      message = error.value_or(message);
    }
    // Too many samples; a timeout of the server or of a proxy; too many points in a series.
    if (status == 422 || status == 503 || status == 504 ||
        (status == 400 && message.find("points") != std::string::npos)) {
      return message;
    }
    throw EnvironmentError(
        {"failed_query",
         {server_.name()},
         is_from_api ? fmt::format("{} failed: {}", query_, printable(message))
                     : "the reply is not from Prometheus's API: " + message,
         status == 401 || status == 403
             ? "put USER:PASSWORD@ in the address, or a bearer token in RAILFAB_PROMETHEUS_TOKEN"
             : "give the address that /api/v1 stands under; redirects are not followed"});
  }

  const HttpServer& server_;
  const std::string query_;
  const Timeline& timeline_;
  Recorder& recorder_;
  Warnings& warnings_;
  Progress& progress_;
};

}  // namespace

void query_prometheus(const HttpServer& server, const ServiceHistory& history, Recorder& recorder,
                      Warnings& warnings, Progress& progress) {
  constexpr int kMostSplits = 4;
  const auto signals = history.names.signals();
  // One at a time, since the server has other work.
  for (std::size_t place = 0; place < signals.size(); ++place) {
    progress.report("querying", static_cast<double>(place) / static_cast<double>(signals.size()));
    RangeQuery(server, signals[place].metric.query(), history.timeline, recorder, warnings,
               progress)
        .ask(0, history.timeline.cells(), kMostSplits);
  }
}

}  // namespace railfab
