#pragma once
#include <string>
#include <vector>

#include "analysis/study/expansion.h"
#include "front/report/format.h"

namespace railfab {

std::string format_expansion(const Expansion& expansion, Format format);

/// The JSON form, and each of its lists as CSV.
std::vector<File> expansion_files(const Expansion& expansion);

}  // namespace railfab
