#pragma once

namespace railfab {

/// A NIC that pauses its switch for this share of the time holds up others.
constexpr double kLongPausing = 0.05;

}  // namespace railfab
