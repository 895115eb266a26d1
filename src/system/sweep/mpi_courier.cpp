#include "system/sweep/mpi_courier.h"

#include <fmt/core.h>

#include "core/error.h"
#include "system/os/signals.h"
#include "system/sweep/mpi_loader.h"

namespace railfab {
namespace {

// MPI's own waits spin, so the courier naps between looks. Each nap is a quarter longer than the
// last, which keeps the delay a small share of the time that a point took.
constexpr std::chrono::microseconds kShortestNap{50};
constexpr std::chrono::microseconds kLongestNap{20'000};

void send_over_mpi(const MpiCalls& mpi, int to, int ranks, const std::string& bytes) {
  const bool to_others = to == MpiCourier::kOtherRanks;
  for (int rank = to_others ? 1 : to; rank < (to_others ? ranks : to + 1); ++rank) {
    mpi.send(rank, bytes.data(), static_cast<int>(bytes.size()));
  }
}

/// Until the parent sends an empty message.
void relay_messages(MessagePipe& parent, const MpiCalls& mpi, int ranks) {
  for (auto nap = kShortestNap; !parent.is_closed(); nap = std::min(nap + nap / 4, kLongestNap)) {
    MessagePipe::await_any({&parent}, nap);
    while (const auto order = parent.receive()) {
      if (order->empty()) {
        return;
      }
      send_over_mpi(mpi, std::stoi(order->at(0)), ranks, order->at(1));
      nap = kShortestNap;
    }
    for (int from = 0, size = 0; mpi.probe(&from, &size); nap = kShortestNap) {
      std::string bytes(size, '\0');
      mpi.receive(from, bytes.data(), size);
      parent.send({std::to_string(from), bytes});
    }
  }
}

// Its first message is the number of ranks that MPI found, or an error's cause and fix.
void serve_as_courier(MessagePipe& parent) {
  try {
    const MpiCalls& mpi = load_mpi_module();
    int rank = 0;
    int ranks = 0;
    mpi.start(&rank, &ranks);
    parent.send({std::to_string(ranks)});
    relay_messages(parent, mpi, ranks);
    mpi.finish();
  } catch (const Error& error) {
    parent.send({error.diagnostic().cause, error.diagnostic().fix});
  }
}

}  // namespace

void refuse_unjoined_ranks(const Launcher& launcher) {
  throw EnvironmentError(
      {.code = "no_mpi",
       .cause = fmt::format("{} tasks were started, but MPI cannot join them", launcher.ranks),
       .fix = launcher.fix});
}

MpiCourier::MpiCourier(const Launcher& launcher)
    : child_(serve_as_courier, ForkedChild::OpenFiles::inherited) {
  std::optional<PipeMessage> first;
  while (!first && !child_.pipe.is_closed()) {
    if (interrupt_requested()) {
      throw Interrupted();
    }
    MessagePipe::await_any({&child_.pipe}, kLongestPipeWait);
    first = child_.pipe.receive();
  }
  if (first && first->size() > 1) {
    throw EnvironmentError({.code = "no_mpi", .cause = first->at(0), .fix = first->at(1)});
  }
  if (first != PipeMessage{std::to_string(launcher.ranks)}) {
    refuse_unjoined_ranks(launcher);
  }
}

void MpiCourier::send(int to, const PipeMessage& message) {
  child_.pipe.send({std::to_string(to), pack_message(message)});
}

std::optional<MpiCourier::Delivery> MpiCourier::receive() {
  if (const auto delivery = child_.pipe.receive()) {
    return Delivery{std::stoi(delivery->at(0)), unpack_message(delivery->at(1))};
  }
  if (child_.pipe.is_closed()) {
    throw EnvironmentError({.code = "no_mpi",
                            .cause = "MPI stopped, as when a rank or its machine is lost",
                            .fix = "run the same command again; finished points are saved"});
  }
  return std::nullopt;
}

void MpiCourier::finish(std::chrono::steady_clock::time_point deadline) {
  child_.pipe.send({});
  while (!child_.pipe.is_closed() && std::chrono::steady_clock::now() < deadline) {
    MessagePipe::await_any({&child_.pipe}, kLongestPipeWait);
    child_.pipe.receive();
  }
}

}  // namespace railfab
