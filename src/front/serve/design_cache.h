#pragma once
#include <list>
#include <memory>
#include <mutex>

#include "analysis/study/deployment.h"
#include "front/serve/starting_spec.h"

namespace railfab {

/// What `railfab build` makes of a spec before it predicts anything.
struct ServedDesign {
  ServedDesign(Spec spec, Progress& progress);

  Warnings warnings;
  const Cluster cluster;
  const Deployment deployment;
};

/// The latest designs, by their text. Requests that want the same one at once design it once.
class DesignCache {
 public:
  explicit DesignCache(const StartingSpec& start) : start_(start) {}

  std::shared_ptr<const ServedDesign> design(const std::string& text,
                                             const std::vector<std::string>& sets,
                                             Progress& progress);

 private:
  struct Entry {
    std::string text;
    std::vector<std::string> sets;
    std::timed_mutex designing;
    /// Null until a request has made it without being cancelled.
    std::shared_ptr<const ServedDesign> design;
  };

  std::shared_ptr<Entry> entry_for(const std::string& text, const std::vector<std::string>& sets);
  void trim_to_latest();

  const StartingSpec& start_;
  std::mutex mutex_;
  std::list<std::shared_ptr<Entry>> latest_first_;
};

}  // namespace railfab
