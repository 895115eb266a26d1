#pragma once
#include "front/report/json.h"

namespace railfab {

/// Each once, in the form that `errors` has under --json.
Json diagnostics_json(const Warnings& diagnostics);

}  // namespace railfab
