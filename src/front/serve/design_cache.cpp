#include "front/serve/design_cache.h"

#include "front/serve/serve_limits.h"
#include "plan/config/configs.h"

namespace railfab {

ServedDesign::ServedDesign(Spec spec, Progress& progress)
    : cluster(std::move(spec), warnings),
      deployment(cluster, warnings, {}, default_paths(cluster, {}, warnings, progress)) {
  // Beyond this, rendering would hold up every edit.
  constexpr std::size_t kMostLinksRendered = 1 << 14;
  if (cluster.fabric.links.size() <= kMostLinksRendered) {
    render_what_fits(deployment.plans(), warnings, progress);
  } else {
    warnings.push_back({.code = "limit",
                        .cause = "the configs of so large a fabric are not checked while you edit",
                        .fix = "'railfab build' gives their warnings"});
  }
}

std::shared_ptr<DesignCache::Entry> DesignCache::entry_for(const std::string& text,
                                                           const std::vector<std::string>& sets) {
  const std::scoped_lock lock(mutex_);
  const auto known = std::ranges::find_if(
      latest_first_, [&](const auto& entry) { return entry->text == text && entry->sets == sets; });
  if (known != latest_first_.end()) {
    latest_first_.splice(latest_first_.begin(), latest_first_, known);
  } else {
    const auto& entry = latest_first_.emplace_front(std::make_shared<Entry>());
    entry->text = text;
    entry->sets = sets;
  }
  return latest_first_.front();
}

std::shared_ptr<const ServedDesign> DesignCache::design(const std::string& text,
                                                        const std::vector<std::string>& sets,
                                                        Progress& progress) {
  const auto entry = entry_for(text, sets);
  std::unique_lock turn(entry->designing, std::defer_lock);
  while (!turn.try_lock_for(kServePulse)) {
    progress.report("designing", 0);
  }
  if (entry->design) {
    return entry->design;
  }
  try {
    progress.report("designing", 0);
    entry->design = std::make_shared<ServedDesign>(start_.read_edited(text, sets), progress);
  } catch (const Interrupted&) {
    // Another request may be waiting to make it.
    trim_to_latest();
    throw;
  } catch (...) {
    // Half-typed text must not push good designs out.
    const std::scoped_lock lock(mutex_);
    latest_first_.remove(entry);
    throw;
  }
  trim_to_latest();
  return entry->design;
}

void DesignCache::trim_to_latest() {
  const std::scoped_lock lock(mutex_);
  latest_first_.resize(std::min(latest_first_.size(), kKeptDesigns));
}

}  // namespace railfab
