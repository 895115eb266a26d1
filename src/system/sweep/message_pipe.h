#pragma once
#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "system/os/descriptor.h"

namespace railfab {

/// Words of any bytes.
using PipeMessage = std::vector<std::string>;

std::string pack_message(const PipeMessage& message);
PipeMessage unpack_message(std::string_view bytes);

/// One end of a socket between two processes. Only `await_any` waits, so two ends that both have
/// much to say cannot block each other.
class MessagePipe {
 public:
  explicit MessagePipe(Descriptor socket) : socket_(std::move(socket)) {}

  void send(const PipeMessage& message);
  /// Also writes more of what `send` has left.
  std::optional<PipeMessage> receive();
  /// Whether `receive` has found the other end gone, with nothing more to read.
  bool is_closed() const { return is_closed_; }

  /// Returns at a signal, after `patience`, or once `receive` has work on one of the pipes. It does
  /// not see messages that are already read, so take them all first.
  static void await_any(const std::vector<const MessagePipe*>& pipes,
                        std::chrono::microseconds patience);

 private:
  void write_more();

  Descriptor socket_;
  std::string incoming_;
  std::string outgoing_;
  std::size_t written_ = 0;
  bool is_closed_ = false;
};

/// A signal that comes just before a wait is seen this much later.
constexpr std::chrono::milliseconds kLongestPipeWait{100};

}  // namespace railfab
