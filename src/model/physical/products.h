// Each kind of chassis with all of its figures, estimated where its model gives none.
#pragma once
#include <string>

#include "model/fabric/fabric.h"

namespace railfab {

struct Product {
  std::string name;
  std::string description;
  int units = 0;
  Watts power;
  Price price;
};

Product server_product(const Spec& spec);
Product node_product(const Spec& spec, const std::string& role);
Product nic_product(const Spec& spec, const Fabric& fabric, NetworkId network);
Product switch_product(const Spec& spec, const Network& network, int tier);
Bytes switch_buffer(const Spec& spec, const SwitchSpec& model);

/// A speed within a part's name: `400g`.
std::string speed_code(BitRate speed);

}  // namespace railfab
