#include "front/app/request.h"

namespace railfab {

std::string run_expand(const Request& /*request*/, Warnings& /*warnings*/, Progress& /*progress*/) {
  throw InputError({.code = "usage", .cause = "expand is not written yet"});
}

}  // namespace railfab
