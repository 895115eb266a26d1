#include "front/page/page.h"

namespace railfab {

Text query_parameter(const PageQuery& query, const std::string& name) {
  const auto found = query.find(name);
  if (found == query.end()) {
    throw InputError({"usage", {}, "the request has no " + in_quotes(name), "reload the page"});
  }
  return {found->second, {name}};
}

}  // namespace railfab
