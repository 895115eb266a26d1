// Each kind of cause in words, with its code and its fix.
#pragma once
#include "analysis/slowdown/changes.h"
#include "analysis/slowdown/slowdown.h"

namespace railfab {

/// The fabric may be null.
SlowdownCause cause_of_change(const WatchedChange& change, const Timeline& timeline,
                              const Fabric* fabric);
SlowdownCause cause_of_move(const SlowedJob& slowed, std::size_t leaves_before,
                            std::size_t leaves_now);
SlowdownCause cause_of_neighbor(const AccountedJob& neighbor, std::size_t shared_links);
SlowdownCause unexplained_slowdown(const SlowedJob& slowed);

/// "job 4711 (llama)", or for servers that slowed together, their list.
std::string job_title(const AccountedJob& job);

}  // namespace railfab
