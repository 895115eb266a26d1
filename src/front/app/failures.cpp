#include "front/app/request.h"

namespace railfab {

std::string run_failures(const Request& /*request*/, Warnings& /*warnings*/,
                         Progress& /*progress*/) {
  throw InputError({.code = "usage", .cause = "failures is not written yet"});
}

}  // namespace railfab
