#include "sim/packet/node_pool.h"

#include "sim/packet/scheduled_leaf.h"

namespace railfab {
namespace {

// Waking threads takes as long as about so many arrivals.
constexpr std::int64_t kLeastWorkToShare = 1500;
constexpr std::size_t kNodesAtATime = 8;
// Every node looks into a box of each thread.
constexpr std::size_t kMostPoolThreads = 16;

}  // namespace

NodePool::NodePool(const PacketWorld& world, int threads)
    : world_(world),
      due_(world.wiring.node_count(), kNeverTick),
      shares_(std::min<std::size_t>(world.scenario.memory.threads_for(threads), kMostPoolThreads)),
      writing_(shares_.size(),
               Outbox{.boxes = IdVector<NodeId, std::vector<Arrival>>(due_.size())}),
      reading_(writing_),
      barrier_(std::ssize(shares_)) {
  for (const NodeId id : due_.ids()) {
    nodes_.add(nullptr);
    if (world.wiring.is_switch(id)) {
      ids_.push_back(id);
    } else if (!world.traffic.sent_by[id].empty() || !world.traffic.received_by[id].empty()) {
      ids_.push_back(id);
      nodes_[id] = std::make_unique<NicNode>(world, id);
    }
  }
  divide();
  for (std::size_t thread = 1; thread < shares_.size(); ++thread) {
    try {
      helpers_.emplace_back([this, thread] { help_until_stopped(thread); });
    } catch (const std::system_error&) {
      // The system allows no more threads. The others take over its share.
      barrier_.arrive_and_drop();
    }
  }
}

NodePool::~NodePool() {
  is_stopping_ = true;
  barrier_.arrive_and_wait();
}

// Each thread gets a run of the NICs and of every tier, so mostly whole pods.
void NodePool::divide() {
  const NodeWiring& wiring = world_.wiring;
  std::map<int, std::vector<NodeId>, std::greater<>> by_tier;
  for (const NodeId id : ids_) {
    by_tier[wiring.is_switch(id) ? wiring.fabric.devices[wiring.switch_at(id)].tier : 0].push_back(
        id);
  }
  for (const auto& [tier, nodes] : by_tier) {
    for (std::size_t place = 0; place < nodes.size(); ++place) {
      shares_[place * shares_.size() / nodes.size()].nodes.push_back(nodes[place]);
    }
  }
}

void NodePool::help_until_stopped(std::size_t thread) {
  for (barrier_.arrive_and_wait(); !is_stopping_; barrier_.arrive_and_wait()) {
    run_shares(thread);
    barrier_.arrive_and_wait();
  }
}

void NodePool::step(Tick start, Tick end) {
  start_ = start;
  end_ = end;
  std::swap(writing_, reading_);
  if (helpers_.empty() || last_work_ < kLeastWorkToShare) {
    for (const NodeId id : ids_) {
      run_node(id, writing_.front());
    }
  } else {
    barrier_.arrive_and_wait();
    run_shares(0);
    barrier_.arrive_and_wait();
  }
  collect();
}

void NodePool::run_shares(std::size_t thread) {
  try {
    for (std::size_t i = 0; i < shares_.size(); ++i) {
      Share& share = shares_[(thread + i) % shares_.size()];
      const std::size_t count = share.nodes.size();
      for (std::size_t first = share.next.fetch_add(kNodesAtATime); first < count;
           first = share.next.fetch_add(kNodesAtATime)) {
        for (std::size_t place = first; place < std::min(first + kNodesAtATime, count); ++place) {
          run_node(share.nodes[place], writing_[thread]);
        }
      }
    }
  } catch (...) {
    shares_[thread].failure = std::current_exception();
  }
}

PacketNode& NodePool::build(NodeId id) {
  if (!nodes_[id] && world_.rules.is_scheduled && index_of(id) < world_.wiring.leaf_limit()) {
    nodes_[id] = std::make_unique<ScheduledLeaf>(world_, id);
  } else if (!nodes_[id]) {
    nodes_[id] = std::make_unique<SwitchNode>(world_, id);
  }
  return *nodes_[id];
}

inline void NodePool::run_node(NodeId id, Outbox& outbox) {
  for (Outbox& sender : reading_) {
    if (std::vector<Arrival>& mail = sender.boxes[id]; !mail.empty()) {
      outbox.arrivals.insert(outbox.arrivals.end(), mail.begin(), mail.end());
      mail.clear();
    }
  }
  if (!outbox.arrivals.empty() || due_[id] < end_) {
    due_[id] = build(id).run(start_, end_, outbox);
  }
  outbox.earliest = std::min(outbox.earliest, due_[id]);
}

void NodePool::collect() {
  next_due_ = kNeverTick;
  last_work_ = 0;
  events_.clear();
  for (Outbox& outbox : writing_) {
    next_due_ = std::min(next_due_, std::exchange(outbox.earliest, kNeverTick));
    last_work_ += std::exchange(outbox.work, 0);
    placed_ += std::exchange(outbox.placed, 0);
    events_.insert(events_.end(), outbox.events.begin(), outbox.events.end());
    outbox.events.clear();
  }
  work_ += last_work_;
  std::ranges::sort(events_);
  for (Share& share : shares_) {
    share.next.store(0, std::memory_order_relaxed);
    if (share.failure) {
      std::rethrow_exception(share.failure);
    }
  }
}

PacketNode* NodePool::rouse(NodeId id, Tick at) {
  if (!nodes_[id] && !world_.wiring.is_switch(id)) {
    return nullptr;
  }
  due_[id] = std::min(due_[id], at);
  next_due_ = std::min(next_due_, at);
  return &build(id);
}

}  // namespace railfab
