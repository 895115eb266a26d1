#pragma once
#include "plan/workload/phases.h"

namespace railfab {

/// As many as the job asks for, or as its degrees of parallelism need. Absent if it does not say.
std::optional<Located<int>> servers_wanted(const Fabric& fabric, const JobSpec& job);

/// Places and plans each job. Those without a host list take, in turn, servers among `hosts` that
/// no other job has.
std::vector<JobPlan> plan_workload(const Workload& workload, const std::optional<Text>& hosts,
                                   PhaseMaker& maker, Warnings& warnings);

}  // namespace railfab
