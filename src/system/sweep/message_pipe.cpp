#include "system/sweep/message_pipe.h"

#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <cstring>

namespace railfab {
namespace {

using WordLength = std::uint64_t;

void append_word(std::string& bytes, std::string_view word) {
  const WordLength length = word.size();
  bytes.append(reinterpret_cast<const char*>(&length), sizeof length).append(word);
}

/// Absent until `bytes` holds the whole of it.
std::optional<std::string_view> first_word(std::string_view bytes) {
  WordLength length = 0;
  if (bytes.size() < sizeof length) {
    return std::nullopt;
  }
  std::memcpy(&length, bytes.data(), sizeof length);
  bytes.remove_prefix(sizeof length);
  return bytes.size() < length ? std::nullopt : std::optional(bytes.substr(0, length));
}

}  // namespace

std::string pack_message(const PipeMessage& message) {
  std::string bytes;
  for (const std::string& word : message) {
    append_word(bytes, word);
  }
  return bytes;
}

PipeMessage unpack_message(std::string_view bytes) {
  PipeMessage message;
  while (const auto word = first_word(bytes)) {
    message.emplace_back(*word);
    bytes.remove_prefix(sizeof(WordLength) + word->size());
  }
  return message;
}

void MessagePipe::send(const PipeMessage& message) {
  append_word(outgoing_, pack_message(message));
  write_more();
}

void MessagePipe::write_more() {
  while (written_ < outgoing_.size()) {
    const ssize_t count = ::send(socket_.number(), outgoing_.data() + written_,
                                 outgoing_.size() - written_, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count < 0) {
      return;
    }
    written_ += count;
  }
  std::string().swap(outgoing_);
  written_ = 0;
}

std::optional<PipeMessage> MessagePipe::receive() {
  write_more();
  while (!first_word(incoming_)) {
    std::array<char, 65536> chunk;
    const ssize_t count = recv(socket_.number(), chunk.data(), chunk.size(), MSG_DONTWAIT);
    if (count <= 0) {
      is_closed_ = count == 0 || errno != EAGAIN;
      return std::nullopt;
    }
    incoming_.append(chunk.data(), count);
  }
  const std::string_view packed = *first_word(incoming_);
  PipeMessage message = unpack_message(packed);
  incoming_.erase(0, sizeof(WordLength) + packed.size());
  incoming_.shrink_to_fit();
  return message;
}

void MessagePipe::await_any(const std::vector<const MessagePipe*>& pipes,
                            std::chrono::microseconds patience) {
  std::vector<pollfd> wanted;
  wanted.reserve(pipes.size());
  for (const MessagePipe* pipe : pipes) {
    const int events = pipe->outgoing_.empty() ? POLLIN : POLLIN | POLLOUT;
    wanted.push_back({.fd = pipe->socket_.number(), .events = static_cast<short>(events)});
  }
  const auto seconds = std::chrono::floor<std::chrono::seconds>(patience);
  const timespec timeout{seconds.count(), std::chrono::nanoseconds(patience - seconds).count()};
  ppoll(wanted.data(), wanted.size(), &timeout, nullptr);
}

}  // namespace railfab
