#include "system/lab/lab_model.h"

#include "model/fabric/interface_name.h"
#include "model/fabric/naming.h"
#include "plan/config/host_network.h"

namespace railfab {

LabModel::LabModel(Spec spec, const std::vector<Text>& drain, Slicing slicing, Warnings& warnings)
    : cluster(std::move(spec), warnings),
      slice(slice_fabric(fabric, cluster.addresses, slicing, warnings)),
      deployment(cluster, warnings, drain) {}

std::string LabModel::name(DeviceId device) const {
  return plain_name(fabric.devices[device].name);
}

std::string LabModel::port(ArcId arc) const {
  return linux_interface_name(cluster.spec, fabric, arc);
}

}  // namespace railfab
