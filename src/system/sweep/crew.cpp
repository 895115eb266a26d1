#include "system/sweep/crew.h"

#include <fmt/core.h>

#include <span>

#include "core/error.h"
#include "system/os/signals.h"

namespace railfab {
namespace {

/// After this, a rank that does not answer is left to the launcher.
constexpr std::chrono::seconds kPatienceToPart{30};

PipeMessage hello_from(const RankPlace& place, const std::string& version) {
  PipeMessage hello{crew_word::kHello, version, place.machine};
  for (const int core : place.cores) {
    hello.push_back(std::to_string(core));
  }
  return hello;
}

RankPlace place_in(const PipeMessage& hello, const std::string& version) {
  if (hello.at(1) != version) {
    throw EnvironmentError({.cause = fmt::format("{} runs railfab {}, and rank 0 runs {}",
                                                 hello.at(2), hello.at(1), version),
                            .fix = "install the same version on every machine"});
  }
  RankPlace place{hello.at(2)};
  for (const std::string& core : std::span(hello).subspan(3)) {
    place.cores.push_back(std::stoi(core));
  }
  return place;
}

}  // namespace

Crew::Crew(std::string version) : version_(std::move(version)) {
  if (!launcher_) {
    return;
  }
  if (launcher_->has_pmi) {
    courier_ = std::make_unique<MpiCourier>(*launcher_);
  } else if (is_leader()) {
    refuse_unjoined_ranks(*launcher_);
  }
}

Crew::~Crew() {
  if (!courier_ || !is_leader()) {
    return;
  }
  try {
    dismiss(std::chrono::steady_clock::now() + kPatienceToPart);
  } catch (const Error&) {
    // MPI is gone, and the launcher ends the other ranks.
    return;
  }
}

// MPI may end only once no message is on its way, and each rank's last is its bye.
void Crew::dismiss(std::chrono::steady_clock::time_point deadline) {
  courier_->send(MpiCourier::kOtherRanks, {crew_word::kStop});
  for (int staying = launcher_->ranks - 1;
       staying > 0 && std::chrono::steady_clock::now() < deadline;) {
    if (const auto delivery = courier_->receive()) {
      staying -= delivery->message.at(0) == crew_word::kBye ? 1 : 0;
    } else {
      MessagePipe::await_any({&courier_->pipe()}, kLongestPipeWait);
    }
  }
  courier_->finish(deadline);
}

std::vector<RankPlace> Crew::roll_call(Progress& progress) {
  std::vector<RankPlace> places(launcher_ ? launcher_->ranks : 1);
  places.front() = own_place();
  for (std::size_t present = 1; present < places.size();) {
    progress.check();
    if (const auto delivery = courier_->receive(); !delivery) {
      MessagePipe::await_any({&courier_->pipe()}, kLongestPipeWait);
    } else if (delivery->message.at(0) == crew_word::kHello) {
      places.at(delivery->from) = place_in(delivery->message, version_);
      ++present;
    } else {
      throw Interrupted();
    }
  }
  return places;
}

void Crew::follow(const std::function<RunPoint(const PipeMessage&)>& prepare) {
  if (!courier_) {
    return;
  }
  courier_->send(0, hello_from(own_place(), version_));
  std::optional<WorkerPool> pool;
  for (bool has_told = false;;) {
    while (auto delivery = courier_->receive()) {
      PipeMessage& order = delivery->message;
      if (order.at(0) == crew_word::kStop) {
        pool.reset();
        courier_->send(0, {crew_word::kBye});
        courier_->finish(std::chrono::steady_clock::now() + kPatienceToPart);
        return;
      }
      if (order.at(0) == crew_word::kBriefing) {
        order.erase(order.begin());
        pool.emplace(prepare(order));
      } else {
        pool->start(order_in(unpack_message(order.at(1))));
      }
    }
    if (interrupt_requested() && !std::exchange(has_told, true)) {
      courier_->send(0, {crew_word::kInterrupted});
    }
    std::vector<const MessagePipe*> pipes;
    if (pool) {
      for (const PointResult& result : pool->take_results()) {
        courier_->send(0, {crew_word::kResult, pack_message(message_of(result))});
      }
      pipes = pool->pipes();
    }
    pipes.push_back(&courier_->pipe());
    MessagePipe::await_any(pipes, kLongestPipeWait);
  }
}

}  // namespace railfab
