#pragma once
#include <functional>
#include <list>

#include "system/sweep/forked_child.h"

namespace railfab {

struct PointOrder {
  std::size_t point = 0;
  int threads = 1;
  /// The most points that run at once on its machine, and so share that memory.
  int sharers = 1;
};

enum class PointEnd : char {
  done = 'd',
  failed = 'f',
  /// It refused to start in its share of the memory.
  cramped = 's',
  /// It returned nothing.
  out_of_memory = 'm',
  crashed = 'c',
};

struct PointResult {
  std::size_t point = 0;
  PointEnd end = PointEnd::done;
  /// What the point returned. For the last two ends, how it ended.
  std::string text;
};

PipeMessage message_of(const PointOrder& order);
PointOrder order_in(const PipeMessage& message);
PipeMessage message_of(const PointResult& result);
PointResult result_in(const PipeMessage& message);

/// Runs in a worker. What it throws is a crash, but for std::bad_alloc.
using RunPoint = std::function<PointResult(const PointOrder&)>;

/// Workers are processes, so that one that crashes, or that the kernel kills for its memory, takes
/// only its own point with it.
class WorkerPool {
 public:
  explicit WorkerPool(RunPoint run) : run_(std::move(run)) {}

  /// On an idle worker, or else a new one.
  void start(const PointOrder& order);
  /// It does not wait.
  std::vector<PointResult> take_results();
  std::vector<const MessagePipe*> pipes() const;

 private:
  struct Worker {
    explicit Worker(const RunPoint& run);
    ForkedChild process;
    std::optional<std::size_t> point;
  };

  RunPoint run_;
  std::list<Worker> workers_;
};

}  // namespace railfab
