#pragma once
#include <mutex>
#include <set>

#include "analysis/evidence/excerpt.h"
#include "analysis/slowdown/exported_names.h"
#include "analysis/slowdown/timeline.h"

namespace railfab {

/// One signal of one part, in base units and for a counter a second. States are 1 while up, and
/// clock reasons are 1 while the GPU is slowed down.
struct Track {
  const SignalRow* row = nullptr;
  WatchedPart part;
  Levels levels;
  Quote origin;
};

class Recording {
 public:
  /// Sorted by part.
  std::vector<Track> tracks;

  /// The first of that measure; null if there is none.
  const Track* find(const WatchedPart& part, Measure measure) const;
  std::span<const Track> of_device(const std::string& device) const;
};

/// Keeps of each series only what the timeline has room for. Any thread may call `add`.
class Recorder {
 public:
  Recorder(const ExportedNames& names, const Timeline& timeline)
      : names_(names), timeline_(timeline) {}

  /// A series may come again, for another part of the time.
  void add(const TimeSeries& series, const std::string& file);
  /// The median, over the series.
  Seconds usual_spacing() const;
  /// Warns of series that it could not place.
  Recording finish(Warnings& warnings) &&;

 private:
  struct Recorded {
    const SiteSignal* signal;
    std::string device;
    std::string port;
    /// Stands for an InfiniBand switch whose name is in another series.
    std::string guid;
    /// Series with the same one are parts of one track.
    std::string variant;
    Levels levels;
    Quote origin;
  };

  const ExportedNames& names_;
  const Timeline& timeline_;
  std::mutex mutex_;
  /// By selector.
  std::map<std::string, Recorded> series_;
  std::map<std::string, std::string> switches_by_guid_;
  std::set<std::string> files_without_names_;
  Levels spacings_;
};

}  // namespace railfab
