#pragma once
#include "system/sweep/forked_child.h"
#include "system/sweep/launcher.h"

namespace railfab {

/// Carries messages between ranks. MPI runs in a child process of its own, because a process that
/// has threads and registered memory from MPI cannot safely fork workers.
class MpiCourier {
 public:
  struct Delivery {
    int from = 0;
    PipeMessage message;
  };

  static constexpr int kOtherRanks = -1;

  /// Returns once every rank has come this far.
  explicit MpiCourier(const Launcher& launcher);

  void send(int to, const PipeMessage& message);
  /// It does not wait.
  std::optional<Delivery> receive();
  const MessagePipe& pipe() const { return child_.pipe; }

  /// Ends MPI, once every message has been received. It gives up at `deadline`.
  void finish(std::chrono::steady_clock::time_point deadline);

 private:
  ForkedChild child_;
};

/// Each rank would otherwise run the whole study alone.
[[noreturn]] void refuse_unjoined_ranks(const Launcher& launcher);

}  // namespace railfab
