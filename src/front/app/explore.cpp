#include "front/app/request.h"

namespace railfab {

std::string run_explore(const Request& /*request*/, Warnings& /*warnings*/,
                        Progress& /*progress*/) {
  throw InputError({.code = "usage", .cause = "explore is not written yet"});
}

}  // namespace railfab
