#pragma once
#include <fmt/core.h>

#include <memory>
#include <string>

#include "analysis/study/cluster.h"
#include "model/spec/spec_reader.h"

namespace railfab {

/// A spec from the insides of its two sections, in flow style; `rest` is further sections.
inline Spec spec_of(std::string_view servers, std::string_view backend,
                    std::string_view rest = "") {
  return read_spec(
      {"spec.yaml", fmt::format("servers: {{{}}}\nbackend: {{{}}}\n{}", servers, backend, rest)},
      {});
}

inline std::unique_ptr<Cluster> cluster_of(std::string_view servers, std::string_view backend,
                                           std::string_view rest = "") {
  Warnings ignored;
  return std::make_unique<Cluster>(spec_of(servers, backend, rest), ignored);
}

}  // namespace railfab
