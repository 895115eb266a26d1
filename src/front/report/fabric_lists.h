#pragma once
#include <string>

#include "plan/addressing/address_plan.h"

namespace railfab {

std::string devices_csv(const Fabric& fabric, const AddressPlan& addresses);
std::string links_csv(const Fabric& fabric, const AddressPlan& addresses);

}  // namespace railfab
