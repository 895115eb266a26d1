// Results as text. Each result has one file here, with its JSON form and its form for a terminal.
#pragma once

namespace railfab {

enum class Format { text, json };

}  // namespace railfab
