#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <thread>

#include "system/lab/guest.h"
#include "system/lab/guest_channel.h"
#include "system/lab/own_program.h"
#include "system/os/os_error.h"

namespace railfab {
namespace {

/// A port without a client is always ready, so it cannot be waited for.
constexpr std::chrono::milliseconds kLookForClientEvery{100};
constexpr std::chrono::seconds kAbandonedCommandGrace{20};

/// Returns only if it fails.
void become_railfab(std::vector<char*> arguments) {
  std::vector<std::string> start = tarball_command("railfab");
  const std::string program = start.empty() ? "/proc/self/exe" : start.front();
  if (start.empty()) {
    start = {"railfab"};
  }
  for (std::size_t index = start.size(); index-- > 0;) {
    arguments.insert(arguments.begin(), start[index].data());
  }
  arguments.push_back(nullptr);
  execv(program.c_str(), arguments.data());
}

/// railfab itself, with a pipe for each of its standard streams.
class AgentCommand {
 public:
  explicit AgentCommand(std::vector<char*> folder_and_arguments) {
    std::array<Descriptor, 3> theirs;
    for (int stream = 0; stream < 3; ++stream) {
      std::array<int, 2> ends{};
      require_call(pipe2(ends.data(), O_CLOEXEC) == 0, "make a pipe");
      theirs[stream] = Descriptor(ends[stream == STDIN_FILENO ? 0 : 1]);
      pipes_[stream] = Descriptor(ends[stream == STDIN_FILENO ? 1 : 0]);
      fcntl(pipes_[stream].number(), F_SETFL, O_NONBLOCK);
    }
    pid_ = fork();
    require_call(pid_ >= 0, "start a program");
    if (pid_ == 0) {
      setsid();
      for (int stream = 0; stream < 3; ++stream) {
        dup2(theirs[stream].number(), stream);
      }
      // A folder that the guest lacks matters only to relative paths, which then say so.
      std::ignore = chdir(folder_and_arguments.front());
      become_railfab({folder_and_arguments.begin() + 1, folder_and_arguments.end()});
      _exit(static_cast<int>(ExitCode::environment));
    }
    handle_ = process_handle(pid_);
  }
  AgentCommand(const AgentCommand&) = delete;
  AgentCommand& operator=(const AgentCommand&) = delete;

  /// It gets the time to undo a drill.
  ~AgentCommand() {
    if (handle_.number() >= 0) {
      pipes_ = decltype(pipes_)();
      kill(-pid_, SIGTERM);
      await_end(handle_, kAbandonedCommandGrace);
      kill(-pid_, SIGKILL);
      waitpid(pid_, nullptr, 0);
    }
  }

  void take(const GuestMessage& message) {
    if (message.kind == GuestMessage::Kind::input) {
      input_ += message.text;
      has_all_input_ = message.text.empty();
    } else if (message.kind == GuestMessage::Kind::interrupt) {
      kill(-pid_, SIGINT);
    }
  }

  /// Waits for something to do, and does it. Returns whether the command still runs.
  bool relay(GuestChannel& channel) {
    const auto if_needed = [](bool is_needed, const Descriptor& pipe, short event) {
      return pollfd{.fd = is_needed ? pipe.number() : -1, .events = event};
    };
    std::array events{channel.wanted(), if_needed(true, handle_, POLLIN),
                      if_needed(!input_.empty(), pipes_[STDIN_FILENO], POLLOUT),
                      if_needed(!channel.has_unsent(), pipes_[STDOUT_FILENO], POLLIN),
                      if_needed(!channel.has_unsent(), pipes_[STDERR_FILENO], POLLIN)};
    feed();
    poll(events.data(), events.size(), -1);
    const bool has_ended = await_end(handle_, {});
    if (has_ended || !channel.has_unsent()) {
      pass_on(pipes_[STDERR_FILENO], GuestMessage::Kind::errors, channel);
      pass_on(pipes_[STDOUT_FILENO], GuestMessage::Kind::output, channel);
    }
    if (has_ended) {
      handle_ = Descriptor();
      channel.send(GuestMessage::Kind::status, std::to_string(reap_process(pid_)));
    }
    return !has_ended;
  }

 private:
  void feed() {
    Descriptor& pipe = pipes_[STDIN_FILENO];
    const ssize_t count = write(pipe.number(), input_.data(), input_.size());
    if (count >= 0 || errno != EAGAIN) {
      input_.erase(0, count >= 0 ? static_cast<std::size_t>(count) : input_.size());
    }
    if (input_.empty() && has_all_input_) {
      pipe = Descriptor();
    }
  }

  /// Two reads empty a pipe of 64 KiB.
  static void pass_on(Descriptor& pipe, GuestMessage::Kind kind, GuestChannel& channel) {
    if (channel.send_from(pipe.number(), kind) == 0 ||
        channel.send_from(pipe.number(), kind) == 0) {
      pipe = Descriptor();
    }
  }

  std::array<Descriptor, 3> pipes_;
  std::string input_;
  bool has_all_input_ = false;
  int pid_ = 0;
  Descriptor handle_;
};

std::vector<char*> words_after_token(std::string& text) {
  std::vector<char*> words;
  for (std::size_t end = text.find('\0'); end < text.size() - 1; end = text.find('\0', end + 1)) {
    words.push_back(&text[end + 1]);
  }
  return words;
}

[[noreturn]] void serve_port(const std::string& path) {
  Descriptor port(open(path.c_str(), O_RDWR | O_CLOEXEC));
  if (port.number() < 0) {
    throw_os_error("open it", path);
  }
  GuestChannel channel(std::move(port));
  std::optional<AgentCommand> command;
  while (true) {
    if (!channel.exchange()) {
      command.reset();
      std::this_thread::sleep_for(kLookForClientEvery);
      continue;
    }
    while (auto message = channel.receive()) {
      if (message->kind == GuestMessage::Kind::run) {
        command.emplace(words_after_token(message->text));
        channel.send(GuestMessage::Kind::started,
                     message->text.substr(0, message->text.find('\0')));
      } else if (command) {
        command->take(*message);
      }
    }
    if (!command) {
      pollfd event = channel.wanted();
      poll(&event, 1, -1);
    } else if (!command->relay(channel)) {
      command.reset();
    }
  }
}

}  // namespace

void serve_guest(const std::vector<std::string>& ports) {
  for (const std::string& port : ports) {
    if (fork() == 0) {
      serve_port(port);
    }
  }
  wait(nullptr);
}

}  // namespace railfab
