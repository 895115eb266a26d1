#include "front/page/page.h"

namespace railfab {

std::vector<PagePart> result_parts() { return {}; }

}  // namespace railfab
