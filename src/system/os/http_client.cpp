#include "system/os/http_client.h"

#include <fmt/core.h>
#include <httplib.h>

#include <future>

#include "core/text.h"

namespace railfab {
namespace {

/// Whether it ended by itself. Otherwise it was stopped, because of `timeout` or the user.
bool await_request(const std::future<httplib::Result>& request, httplib::Client& client,
                   Seconds timeout, Progress& progress) {
  constexpr std::chrono::milliseconds kPoll{50};
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  try {
    while (request.wait_for(kPoll) != std::future_status::ready) {
      progress.check();
      if (std::chrono::steady_clock::now() > deadline) {
        client.stop();
        return false;
      }
    }
  } catch (const Interrupted&) {
    client.stop();
    throw;
  }
  return true;
}

}  // namespace

bool HttpServer::is_url(std::string_view text) {
  return text.starts_with("http://") || text.starts_with("https://");
}

HttpServer::HttpServer(const std::string& url, std::string bearer_token, Seconds wait)
    : timeout(wait), bearer_token_(std::move(bearer_token)) {
  constexpr std::size_t kLongestUrl = 2000;
  const std::regex form(
      R"((https?://)(?:([^:@/]*):([^/]*)@)?((?:[\w.-]+|\[[\da-fA-F:]+\])(?::\d{1,5})?)(/[^?#@]*?)?/*)");
  std::smatch parts;
  if (url.size() > kLongestUrl || !std::regex_match(url, parts, form)) {
    // It may hold a password, so it is not repeated.
    throw InputError({.cause = "the server's address is malformed, or has a query",
                      .fix = "write it as http://HOST:9090, or https://USER:PASSWORD@HOST/PATH"});
  }
  origin_ = parts[1].str() + parts[4].str();
  base_path_ = parts[5] == "/" ? "" : parts[5].str();
  user_ = httplib::detail::decode_url(parts[2], false);
  password_ = httplib::detail::decode_url(parts[3], false);
}

std::optional<HttpReply> HttpServer::get(const std::string& path,
                                         const std::multimap<std::string, std::string>& parameters,
                                         Bytes limit, Progress& progress) const {
  constexpr std::chrono::seconds kConnectionTimeout{5};
  httplib::Client client(origin_);
  client.set_connection_timeout(kConnectionTimeout);
  client.set_read_timeout(std::chrono::ceil<std::chrono::seconds>(2 * timeout));
  if (!user_.empty()) {
    client.set_basic_auth(user_, password_);
  } else if (!bearer_token_.empty()) {
    client.set_bearer_token_auth(bearer_token_);
  }
  HttpReply reply;
  const auto receive = [&](const char* data, std::size_t size) {
    return std::cmp_less_equal(reply.body.append(data, size).size(), limit.count);
  };
  auto request = std::async(std::launch::async,
                            [&] { return client.Get(base_path_ + path, parameters, {}, receive); });
  if (!await_request(request, client, timeout, progress)) {
    return std::nullopt;
  }
  const httplib::Result result = request.get();
  if (result.error() == httplib::Error::Canceled) {
    throw InputError({"limit",
                      {name()},
                      fmt::format("the reply is over the limit of {}", to_text(limit)),
                      "ask for less"});
  }
  if (!result) {
    throw EnvironmentError(
        {"unreachable",
         {name()},
         "the request failed: " + printable(httplib::to_string(result.error())),
         "check the address, and that the server runs; SSL_CERT_FILE names a private CA"});
  }
  reply.status = result->status;
  return reply;
}

}  // namespace railfab
