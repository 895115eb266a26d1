// Runs routed flows in SimGrid, with SimGrid's own --cfg flags. It is a program of its own, so
// that SimGrid's libraries do not count towards railfab's memory.
#include <cstdio>
#include <map>
#include <simgrid/s4u.hpp>

#include "exchange.h"
#include "stopwatch.h"

namespace railfab::bench {
namespace {

namespace s4u = simgrid::s4u;

// A SimGrid route belongs to a pair of hosts. In a star zone it is the sender's links and then the
// receiver's, so one host for each half of a path lets every flow take its own path.
class StarPlatform {
 public:
  struct Ends {
    s4u::Host* sender;
    s4u::Host* receiver;
  };

  explicit StarPlatform(std::vector<BitRate> speeds)
      : speeds_(std::move(speeds)), links_(speeds_.size()) {}

  Ends ends_of(const RoutedFlow& flow) {
    const auto path = std::span(flow.arcs).first(flow.hops);
    return {host_for(path.first(flow.hops / 2), Half::sending),
            host_for(path.subspan(flow.hops / 2), Half::receiving)};
  }

  void seal() { zone_->seal(); }

 private:
  enum class Half { sending, receiving };

  s4u::Link* link_for(ArcId arc) {
    if (links_[arc] == nullptr) {
      links_[arc] = zone_->create_link(std::to_string(index_of(arc)),
                                       speeds_[index_of(arc)].bytes_per_second());
      links_[arc]->seal();
    }
    return links_[arc];
  }

  s4u::Host* host_for(std::span<const ArcId> arcs, Half half) {
    s4u::Host*& host = hosts_[{arcs.begin(), arcs.end()}];
    if (host == nullptr) {
      host = zone_->create_host(std::to_string(hosts_.size()), 1.0)->seal();
      std::vector<s4u::LinkInRoute> route;
      for (const ArcId arc : arcs) {
        route.emplace_back(link_for(arc));
      }
      zone_->add_route(half == Half::sending ? host->get_netpoint() : nullptr,
                       half == Half::receiving ? host->get_netpoint() : nullptr, nullptr, nullptr,
                       route, /*symmetrical=*/false);
    }
    return host;
  }

  s4u::NetZone* zone_ = s4u::create_star_zone("fabric");
  std::vector<BitRate> speeds_;
  IdVector<ArcId, s4u::Link*> links_;
  std::map<std::vector<ArcId>, s4u::Host*> hosts_;
};

std::vector<StarPlatform::Ends> build_platform(const std::vector<RoutedFlow>& flows) {
  StarPlatform platform(kArcSpeedsFile.read());
  std::vector<StarPlatform::Ends> ends;
  ends.reserve(flows.size());
  for (const RoutedFlow& flow : flows) {
    ends.push_back(platform.ends_of(flow));
  }
  platform.seal();
  return ends;
}

void run_simgrid_side(const s4u::Engine& engine) {
  const std::vector<RoutedFlow> flows = kRoutedFlowsFile.read();
  Stopwatch stopwatch;
  const auto ends = build_platform(flows);
  std::vector<Seconds> finishes;
  // One actor starts every transfer, which spares SimGrid a stack for each flow.
  s4u::Actor::create("launcher", ends.at(0).sender, [&] {
    std::vector<s4u::CommPtr> transfers;
    for (std::size_t flow = 0; flow < flows.size(); ++flow) {
      s4u::this_actor::sleep_until(flows[flow].start.count());
      transfers.push_back(s4u::Comm::sendto_async(ends[flow].sender, ends[flow].receiver,
                                                  flows[flow].on_wire.count));
    }
    for (const s4u::CommPtr& transfer : transfers) {
      transfer->wait();
      finishes.emplace_back(transfer->get_finish_time());
    }
  });
  const Seconds set_up = stopwatch.lap();
  engine.run();
  kPhasesFile.write({{set_up, stopwatch.lap()}});
  kFinishesFile.write(finishes);
}

}  // namespace
}  // namespace railfab::bench

int main(int argc, char** argv) {
  try {
    const simgrid::s4u::Engine engine(&argc, argv);
    railfab::bench::run_simgrid_side(engine);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
