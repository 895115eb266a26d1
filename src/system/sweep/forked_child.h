#pragma once
#include <functional>

#include "system/sweep/message_pipe.h"

namespace railfab {

/// A copy of this process that runs one function and never outlives this object. It leaves Ctrl-C
/// and SIGTERM to its parent.
class ForkedChild {
 public:
  /// A launcher may speak to its ranks through a file that they inherit.
  enum class OpenFiles { closed, inherited };

  ForkedChild(const std::function<void(MessagePipe& parent)>& body, OpenFiles files);
  ForkedChild(const ForkedChild&) = delete;
  ForkedChild& operator=(const ForkedChild&) = delete;
  ~ForkedChild() { end(); }

  /// Kills it if it still runs, and returns its status as a shell would give it.
  int end();

  MessagePipe pipe{Descriptor()};

 private:
  int pid_ = 0;
};

}  // namespace railfab
