#include "front/app/request.h"

namespace railfab {

std::string run_trace(const Request& /*request*/, Warnings& /*warnings*/, Progress& /*progress*/) {
  throw InputError({.code = "usage", .cause = "trace is not written yet"});
}

}  // namespace railfab
