#include "front/serve/serve.h"

#include <fmt/core.h>
#include <httplib.h>

#include <future>

#include "core/quantity.h"
#include "front/report/json.h"
#include "front/report/messages.h"
#include "front/serve/answer_stream.h"
#include "front/serve/questions.h"
#include "front/serve/request_guard.h"
#include "system/os/files.h"
#include "system/os/signals.h"

namespace railfab {
namespace {

constexpr const char* kLoopback = "127.0.0.1";
/// Clear of Prometheus's 9090, Grafana's 3000 and the 8080 that much else takes.
constexpr int kUsualServePort = 8470;

void guard_requests(httplib::Server& server) {
  server.set_pre_routing_handler([](const httplib::Request& request, httplib::Response& response) {
    const auto refusal = refusal_of(request);
    if (!refusal) {
      return httplib::Server::HandlerResponse::Unhandled;
    }
    response.status = refusal->status;
    response.set_content(refusal->reason + '\n', "text/plain");
    return httplib::Server::HandlerResponse::Handled;
  });
  // Otherwise the unread body of a refused request would be read as the next request.
  server.set_keep_alive_max_count(1);
  // Ctrl-C waits this many seconds for a connection that a browser opened in advance.
  server.set_keep_alive_timeout(1);
  server.set_default_headers({{"Cache-Control", "no-store"},
                              {"Content-Security-Policy", "frame-ancestors 'none'"},
                              {"Cross-Origin-Resource-Policy", "same-origin"},
                              {"X-Content-Type-Options", "nosniff"}});
  server.new_task_queue = [] { return new httplib::ThreadPool(kMostConnections); };
}

// The library would spend seconds on compressing a body, but leaves a provider's alone.
void send_page(const httplib::Request& /*request*/, httplib::Response& response) {
  response.set_content_provider(
      live_template().size(), "text/html; charset=utf-8",
      [](std::size_t offset, std::size_t length, httplib::DataSink& sink) {
        const std::string_view piece = live_template().substr(offset, length);
        return sink.write(piece.data(), piece.size());
      });
}

PageQuestion question_in(const httplib::Request& request) {
  const auto files_in = [&](const char* field) {
    std::vector<File> files;
    for (auto [file, end] = request.files.equal_range(field); file != end; ++file) {
      files.push_back({file->second.filename, file->second.content});
    }
    return files;
  };
  return {request.matches[1], request.get_file_value("details").content, files_in("dropped"),
          files_in("attachment")};
}

void add_routes(httplib::Server& server, const StartingSpec& start, DesignCache& designs,
                RunSlots& slots) {
  server.Get("/", send_page);
  server.Post("/internal/([a-z0-9_-]{1,64})", [&](const httplib::Request& request,
                                                  httplib::Response& response) {
    const auto stream = [&, question = question_in(request)](std::size_t /*offset*/,
                                                             httplib::DataSink& sink) {
      stream_answer([&](Progress& progress) { return answer(question, start, designs, progress); },
                    slots,
                    [&](std::string_view bytes) { return sink.write(bytes.data(), bytes.size()); });
      sink.done();
      return true;
    };
    response.set_chunked_content_provider("application/octet-stream", stream);
  });
}

// Returns the port.
int bind_to_loopback(httplib::Server& server, int wanted) {
  const auto listener = std::make_shared<socket_t>();
  // The library's own option, SO_REUSEPORT, would let two servers share one port.
  server.set_socket_options([listener](socket_t socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    *listener = socket;
  });
  server.set_tcp_nodelay(true);
  const int port = wanted == 0 ? server.bind_to_any_port(kLoopback) : wanted;
  if (port < 0 || (wanted != 0 && !server.bind_to_port(kLoopback, wanted))) {
    throw EnvironmentError({.code = "port_unavailable",
                            .cause = fmt::format("cannot listen on port {}: {}", wanted,
                                                 std::generic_category().message(errno)),
                            .fix = "give another --port, or --port 0 for any free one"});
  }
  // The library queues 5 connections. An edit opens more, and one that is dropped costs a second.
  listen(*listener, SOMAXCONN);
  return port;
}

std::string address_message(const StartingSpec& start, int port, Format format) {
  const std::string url = fmt::format("http://{}:{}/", kLoopback, port);
  return format == Format::json ? document({{"url", url}, {"port", port}})
                                : fmt::format("Serving {} at {}\nPress Ctrl-C to stop.\n",
                                              printable(start.file.path), url);
}

[[noreturn]] void listen_until_interrupted(httplib::Server& server) {
  const auto listening = std::async(std::launch::async, [&] { server.listen_after_bind(); });
  bool is_stopping = false;
  while (listening.wait_for(kServePulse) == std::future_status::timeout) {
    if (!is_stopping && interrupt_requested() && server.is_running()) {
      is_stopping = true;
      server.stop();
    }
  }
  if (is_stopping) {
    throw Interrupted();
  }
  throw EnvironmentError(
      {.cause = "the server can accept no more connections", .fix = "start it again"});
}

}  // namespace

std::string run_serve(const Request& request, Warnings& /*warnings*/, Progress& progress) {
  const auto flag = request.find("--port");
  const int wanted =
      flag ? static_cast<int>(parse_integer(*flag, "--port", {0, UINT16_MAX})) : kUsualServePort;
  const StartingSpec start(request);
  DesignCache designs(start);
  // A spec that gives no design ends the command here, with the usual error.
  designs.design(start.file.content, start.overrides, progress);

  RunSlots slots(kMostRunsAtOnce);
  httplib::Server server;
  guard_requests(server);
  add_routes(server, start, designs, slots);
  write_standard_output(address_message(start, bind_to_loopback(server, wanted), request.format));
  try {
    listen_until_interrupted(server);
  } catch (const Error& error) {
    // Standard output has had its one document.
    throw Unsuccessful{.exit_code = static_cast<int>(error.exit_code()),
                       .errors = error.exit_code() == ExitCode::interrupted
                                     ? ""
                                     : format_diagnostic(error.diagnostic(), "error")};
  }
}

}  // namespace railfab
