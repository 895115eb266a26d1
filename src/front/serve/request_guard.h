#pragma once
#include <optional>
#include <string>

namespace httplib {
struct Request;
}

namespace railfab {

struct HttpRefusal {
  int status = 0;
  std::string reason;
};

/// Judges a request by its headers, before its body is read.
std::optional<HttpRefusal> refusal_of(const httplib::Request& request);

}  // namespace railfab
