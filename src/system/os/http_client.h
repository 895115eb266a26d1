#pragma once
#include <map>
#include <optional>

#include "core/error.h"
#include "core/progress.h"
#include "core/units.h"

namespace railfab {

struct HttpReply {
  int status = 0;
  std::string body;
};

/// A server that the user named. It follows no redirect, so it asks no other.
class HttpServer {
 public:
  static bool is_url(std::string_view text);

  /// `http[s]://[USER:PASSWORD@]HOST[:PORT][/PATH]`
  HttpServer(const std::string& url, std::string bearer_token, Seconds wait);

  /// Without the password.
  std::string name() const { return origin_ + base_path_; }
  /// Absent if the whole reply does not come in time. Throws if the server cannot be reached.
  std::optional<HttpReply> get(const std::string& path,
                               const std::multimap<std::string, std::string>& parameters,
                               Bytes limit, Progress& progress) const;

  const Seconds timeout;

 private:
  std::string origin_;
  std::string base_path_;
  std::string user_;
  std::string password_;
  std::string bearer_token_;
};

}  // namespace railfab
