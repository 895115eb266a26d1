// What does a spec's all-to-all lose with one spine down, and how well do planned paths spread it?
#include <railfab/railfab.h>

#include <iostream>

namespace api = railfab::api;

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: lose_a_spine SPEC\n";
    return 2;
  }
  try {
    const auto cluster = api::Cluster::load(argv[1]);
    const api::Design design = cluster.design();
    std::cout << design.gpus << " GPUs on " << design.fabrics.front().switches << " switches\n";

    const api::Collective alltoall{"alltoall"};
    api::Options broken;
    broken.fail = {"spine01"};
    std::cout << "all-to-all: " << *cluster.simulate(alltoall).busbw_GBps << " GB/s\n"
              << "without spine01: " << *cluster.simulate(alltoall, broken).busbw_GBps << " GB/s\n";

    const api::PathPlan plan = cluster.plan_paths(alltoall, broken);
    std::cout << "planned: " << plan.max_link_load << " flows on the busiest link, of at least "
              << plan.lower_bound << '\n';
  } catch (const api::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
