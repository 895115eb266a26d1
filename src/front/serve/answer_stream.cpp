#include "front/serve/answer_stream.h"

#include <atomic>
#include <future>

#include "front/report/json.h"
#include "front/report/messages.h"
#include "system/os/signals.h"

namespace railfab {
namespace {

class StreamedProgress : public Progress {
 public:
  void cancel() { is_cancelled_ = true; }
  void check() override {
    if (is_cancelled_) {
      throw Interrupted();
    }
  }
  std::string line() {
    const std::scoped_lock lock(mutex_);
    return Json{{"task", task_}, {"done", done_}}.dump(-1, ' ', false,
                                                       Json::error_handler_t::replace) +
           '\n';
  }

 private:
  void show(std::string_view task, double done) override {
    const std::scoped_lock lock(mutex_);
    task_ = task;
    done_ = done;
  }

  std::atomic<bool> is_cancelled_ = false;
  std::mutex mutex_;
  std::string task_;
  double done_ = 0;
};

class HeldSlot {
 public:
  HeldSlot(RunSlots& slots, Progress& progress) : slots_(slots) {
    while (!slots.try_acquire_for(kServePulse)) {
      progress.report("waiting for other runs", 0);
    }
  }
  HeldSlot(const HeldSlot&) = delete;
  HeldSlot& operator=(const HeldSlot&) = delete;
  ~HeldSlot() { slots_.release(); }

 private:
  RunSlots& slots_;
};

std::string error_line(const Diagnostic& error) {
  return Json::parse(errors_document(error)).dump() + '\n';
}

Diagnostic out_of_time() {
  return {.code = "limit",
          .cause = "this takes over " + counted(kLongestAnswer.count(), "minute"),
          .fix = "download the spec, and use the command line"};
}

}  // namespace

void stream_answer(const std::function<std::string(Progress&)>& work, RunSlots& slots,
                   const std::function<bool(std::string_view)>& send) {
  const auto deadline = std::chrono::steady_clock::now() + kLongestAnswer;
  const auto is_late = [&] { return std::chrono::steady_clock::now() > deadline; };
  StreamedProgress progress;
  auto answer = std::async(std::launch::async, [&] {
    const HeldSlot slot(slots, progress);
    progress.report("", 0);
    return work(progress);
  });
  while (answer.wait_for(kServePulse) == std::future_status::timeout) {
    if (interrupt_requested() || is_late() || !send(progress.line())) {
      progress.cancel();
      break;
    }
  }
  try {
    const std::string bytes = answer.get();
    if (send(Json{{"bytes", bytes.size()}}.dump() + '\n') && !bytes.empty()) {
      send(bytes);
    }
  } catch (const Interrupted& error) {
    send(error_line(is_late() ? out_of_time() : error.diagnostic()));
  } catch (const Error& error) {
    send(error_line(error.diagnostic()));
  } catch (const std::bad_alloc&) {
    send(error_line({"out_of_memory", {}, "there is not enough memory", "use fewer servers"}));
  } catch (const std::exception& error) {
    send(error_line({"internal", {}, error.what(), "report this as a bug, with the spec"}));
  }
}

}  // namespace railfab
