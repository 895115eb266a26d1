#include "system/sweep/worker_pool.h"

#include <algorithm>
#include <csignal>
#include <cstring>
#include <fstream>

#include "core/text.h"

namespace railfab {
namespace {

PointResult attempt_point(const RunPoint& run, const PointOrder& order) {
  try {
    return run(order);
  } catch (const std::bad_alloc&) {
    return {order.point, PointEnd::out_of_memory, "there is not enough memory"};
  } catch (const std::exception& error) {
    return {order.point, PointEnd::crashed, error.what()};
  }
}

void work_for(MessagePipe& parent, const RunPoint& run) {
  // The top of the scale in proc(5): short of memory, the kernel then spares the sweep itself.
  std::ofstream("/proc/self/oom_score_adj") << 1000;
  while (!parent.is_closed()) {
    MessagePipe::await_any({&parent}, std::chrono::hours(1));
    while (const auto order = parent.receive()) {
      parent.send(message_of(attempt_point(run, order_in(*order))));
    }
  }
}

PointResult result_of_death(std::size_t point, int status) {
  const int signal = status - 128;
  if (signal == SIGKILL) {
    return {point, PointEnd::out_of_memory, "its worker was killed, as when memory runs out"};
  }
  return {point, PointEnd::crashed,
          "its worker ended: " +
              (signal > 0 ? to_lower(strsignal(signal)) : "status " + std::to_string(status))};
}

}  // namespace

PipeMessage message_of(const PointOrder& order) {
  return {std::to_string(order.point), std::to_string(order.threads),
          std::to_string(order.sharers)};
}

PointOrder order_in(const PipeMessage& message) {
  return {std::stoul(message.at(0)), std::stoi(message.at(1)), std::stoi(message.at(2))};
}

PipeMessage message_of(const PointResult& result) {
  return {std::to_string(result.point), {static_cast<char>(result.end)}, result.text};
}

PointResult result_in(const PipeMessage& message) {
  return {std::stoul(message.at(0)), static_cast<PointEnd>(message.at(1).at(0)), message.at(2)};
}

WorkerPool::Worker::Worker(const RunPoint& run)
    : process([&](MessagePipe& parent) { work_for(parent, run); }, ForkedChild::OpenFiles::closed) {
}

void WorkerPool::start(const PointOrder& order) {
  const auto is_idle = [](const Worker& worker) { return !worker.point; };
  // Idle workers still hold memory, which is now promised to fewer.
  if (std::ssize(workers_) > order.sharers) {
    workers_.remove_if(is_idle);
  }
  const auto idle = std::ranges::find_if(workers_, is_idle);
  Worker& worker = idle == workers_.end() ? workers_.emplace_back(run_) : *idle;
  worker.point = order.point;
  worker.process.pipe.send(message_of(order));
}

std::vector<PointResult> WorkerPool::take_results() {
  std::vector<PointResult> results;
  for (Worker& worker : workers_) {
    if (const auto reply = worker.process.pipe.receive()) {
      results.push_back(result_in(*reply));
      worker.point.reset();
    } else if (worker.point && worker.process.pipe.is_closed()) {
      results.push_back(result_of_death(*worker.point, worker.process.end()));
    }
  }
  workers_.remove_if([](const Worker& worker) { return worker.process.pipe.is_closed(); });
  return results;
}

std::vector<const MessagePipe*> WorkerPool::pipes() const {
  std::vector<const MessagePipe*> all;
  all.reserve(workers_.size() + 1);
  for (const Worker& worker : workers_) {
    all.push_back(&worker.process.pipe);
  }
  return all;
}

}  // namespace railfab
