#include "model/physical/products.h"

#include <fmt/core.h>

#include <cmath>

namespace railfab {
namespace {

constexpr int kTallestEstimate = 32;
// Even a small switch has fans and a processor.
constexpr double kLeastSwitchShare = 0.02;
constexpr int kGpusInATrayUnit = 2;

Product estimated(const Figures& given, const Figures& estimate, double scale) {
  const double units = std::ceil(estimate.units.value_or(0) * scale - 1e-9);
  const Price price = estimate.price.value_or(Price{});
  return {.units = given.units.value_or(
              static_cast<int>(std::clamp<double>(units, 1, kTallestEstimate))),
          .power = given.power.value_or(estimate.power.value_or(Watts{}) * scale),
          .price = given.price.value_or(price * scale)};
}

double switch_scale(const SwitchSpec& model) {
  return std::max(model.speed.value * model.ports.value / Estimates::kSwitchCapacity,
                  kLeastSwitchShare);
}

std::string_view technology_suffix(Technology technology) {
  return technology == Technology::infiniband ? "-ib" : "";
}

}  // namespace

std::string speed_code(BitRate speed) { return fmt::format("{:g}g", speed.gbps()); }

Product server_product(const Spec& spec) {
  const ServerSpec& servers = spec.servers;
  const int gpus = servers.gpus.value;
  Product product = estimated(servers.figures, spec.supplies.estimates.server,
                              static_cast<double>(gpus) / Estimates::kServerGpus);
  // The servers of a larger scale-up domain are trays, so that copper reaches across it.
  if (!servers.figures.units && servers.scale_up.gpus.value > gpus) {
    product.units = std::min(product.units, divide_up(gpus, kGpusInATrayUnit));
  }
  product.name = servers.model.empty() ? fmt::format("server-{}gpu", gpus) : servers.model;
  product.description = "server with " + counted(gpus, "GPU");
  return product;
}

Product node_product(const Spec& spec, const std::string& role) {
  Product product = estimated({}, spec.supplies.estimates.node, 1);
  product.name = "node-" + role;
  product.description = "host without GPUs";
  return product;
}

Product nic_product(const Spec& spec, const Fabric& fabric, NetworkId network) {
  const NicSpec& nic = spec.network_at(index_of(network)).nic;
  const BitRate speed = fabric.networks[network].nic_speed;
  Product product =
      estimated(nic.figures, spec.supplies.estimates.nic, speed / Estimates::kNicSpeed);
  product.name = fmt::format("{}-{}", nic.model.empty() ? "nic" : nic.model, speed_code(speed));
  product.description = to_text(speed) + " NIC";
  return product;
}

Product switch_product(const Spec& spec, const Network& network, int tier) {
  const SwitchSpec& model = network.tiers[tier - 1].model;
  Product product =
      estimated(model.figures, spec.supplies.estimates.network_switch, switch_scale(model));
  product.name = model.model.empty() ? fmt::format("switch-{}x{}{}", model.ports.value,
                                                   speed_code(model.speed.value),
                                                   technology_suffix(network.technology))
                                     : model.model;
  product.description =
      fmt::format("{} x {} {} switch", model.ports.value, to_text(model.speed.value),
                  row_of(kTechnologies, network.technology).name);
  return product;
}

Bytes switch_buffer(const Spec& spec, const SwitchSpec& model) {
  const auto estimate = static_cast<double>(spec.supplies.estimates.network_switch.buffer->count);
  return model.figures.buffer.value_or(Bytes{std::llround(estimate * switch_scale(model))});
}

}  // namespace railfab
