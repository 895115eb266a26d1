#include "front/page/page.h"

namespace railfab {

std::vector<PagePart> fabric_parts() { return {}; }

}  // namespace railfab
