#include "front/serve/request_guard.h"

#include <httplib.h>

#include <charconv>

#include "core/text.h"
#include "core/text_match.h"
#include "front/serve/serve_limits.h"

namespace railfab {
namespace {

// Another name could be a stranger's that now resolves to this machine. Any port will do, since a
// forwarded one differs from ours.
bool names_loopback(std::string_view host) {
  if (const auto colon = host.rfind(':');
      colon != std::string_view::npos && is_all_digits(host.substr(colon + 1))) {
    host = host.substr(0, colon);
  }
  return host == "localhost" || host == "127.0.0.1" || host == "[::1]";
}

// The origin has the port too, so a page from another local server is refused.
bool comes_from_own_page(const httplib::Request& request, const std::string& host) {
  const std::size_t origins = request.get_header_value_count("Origin");
  return origins == 0 ||
         (origins == 1 && to_lower(request.get_header_value("Origin")) == "http://" + host);
}

// The library would unpack or gather such a body without a limit.
std::optional<HttpRefusal> refusal_of_body(const httplib::Request& request) {
  const std::string length = request.get_header_value("Content-Length");
  if (request.has_header("Transfer-Encoding") || request.has_header("Content-Encoding") ||
      !is_all_digits(length)) {
    return HttpRefusal{411, "send the body as it is, with a Content-Length"};
  }
  std::int64_t bytes = 0;
  if (std::from_chars(length.data(), length.data() + length.size(), bytes).ec != std::errc{} ||
      bytes > kLargestRequest.count) {
    return HttpRefusal{413, "the request is over the limit of " + to_text(kLargestRequest)};
  }
  return std::nullopt;
}

}  // namespace

std::optional<HttpRefusal> refusal_of(const httplib::Request& request) {
  const std::string host = to_lower(request.get_header_value("Host"));
  if (request.get_header_value_count("Host") != 1 || !names_loopback(host)) {
    return HttpRefusal{403, "railfab answers only as localhost, 127.0.0.1 or [::1]"};
  }
  if (!comes_from_own_page(request, host)) {
    return HttpRefusal{403, "railfab answers only its own page"};
  }
  if (request.has_header("Range")) {
    return HttpRefusal{416, "railfab sends only whole answers"};
  }
  if (request.method == "POST") {
    return refusal_of_body(request);
  }
  if (request.method != "GET" && request.method != "HEAD") {
    return HttpRefusal{405, "use GET or POST"};
  }
  return std::nullopt;
}

}  // namespace railfab
