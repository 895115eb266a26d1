// What tools say of single ports: their state, addresses, settings and counters.
#pragma once
#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "analysis/evidence/excerpt.h"
#include "core/units.h"

namespace railfab {

/// Each tool tells some of these. The rest are empty or 0.
struct NicPort {
  Excerpt source;
  /// As mlx5_0.
  std::string device;
  int port = 1;
  std::string interface;
  std::string pci_address;
  /// The chip's number, as 4129.
  std::string model;
  std::string board;
  /// The ports of one card share it.
  std::string card_guid;
  std::string driver;
  Excerpt firmware_source;
  std::string firmware;
  /// InfiniBand or Ethernet.
  std::string link_layer;
  Excerpt state_source;
  /// Active, Down, Initializing or Armed.
  std::string state;
  std::string physical_state;
  Excerpt rate_source;
  BitRate rate;
  Excerpt mtu_source;
  int active_mtu = 0;
  std::optional<int> lid;

  bool is_active() const { return state == "Active"; }
};

struct NicListing {
  std::vector<NicPort> ports;
};

struct Gid {
  Excerpt source;
  std::string device;
  int port = 1;
  int index = 0;
  std::string gid;
  std::string ipv4;
  int roce_version = 0;
  std::string interface;

  bool crosses_routers() const { return roce_version == 2 && !gid.starts_with("fe80"); }
};

struct GidTable {
  std::vector<Gid> gids;
};

struct Counter {
  std::string name;
  /// Absent for N/A, a negative number, and a counter that has stopped at its largest value.
  std::optional<std::uint64_t> value;
  int line = 0;
};

struct CountedPort {
  /// An interface, an RDMA device or a LID. Empty if neither the output nor a prompt tells.
  std::string name;
  /// Of an RDMA device or a LID; otherwise 0.
  int number = 0;
  std::vector<Counter> counters;
};

struct CounterDump {
  std::vector<CountedPort> ports;
  bool is_since_clear = false;
};

struct QosTrafficClass {
  int number = 0;
  /// ets, strict or vendor.
  std::string scheduler;
  std::optional<int> percent;
  std::vector<int> priorities;
};

struct PortQos {
  Excerpt source;
  std::string interface;
  std::string dcbx;
  Excerpt trust_source;
  /// dscp or pcp.
  std::string trust;
  /// By DSCP: the priority, and the line that says so. Empty if there is no map.
  std::vector<std::optional<int>> priority_of_dscp;
  std::array<Excerpt, 8> map_sources;
  Excerpt pfc_source;
  /// Ascending.
  std::optional<std::vector<int>> pfc_priorities;
  std::optional<int> cable_metres;
  std::vector<QosTrafficClass> classes;
};

struct QosListing {
  std::vector<PortQos> ports;
};

template <class T>
struct Excerpted {
  T value{};
  Excerpt source;
};

/// Of one link, as its NIC or switch chip sees it. An error rate of 0 is printed as 15E-255.
struct LinkHealth {
  std::string device;
  Excerpted<std::string> state;
  std::string physical_state;
  Excerpted<BitRate> speed;
  int lanes = 0;
  std::string fec;
  /// Before error correction, and after it.
  std::optional<Excerpted<double>> raw_ber;
  std::optional<Excerpted<double>> effective_ber;
  std::optional<Excerpted<double>> symbol_ber;
  std::optional<double> effective_errors;
  std::optional<double> link_downs;
  std::optional<double> minutes_counted;
  Excerpted<std::vector<double>> rx_power_dbm;
  std::optional<double> least_rx_power_dbm;
  std::optional<int> status_opcode;
  Excerpted<std::string> recommendation;
};

/// One end of an InfiniBand link.
struct IbEnd {
  /// 16 hex digits.
  std::string guid;
  bool is_switch = false;
  /// From the node's description: a switch's name, or a host's name and its adapter's.
  std::string name;
  std::string adapter;
  int port = 0;
  int lid = 0;
  /// A switch's own reduction engine, which is listed as an adapter and has no cable.
  bool is_built_in = false;

  /// For a node whose description does not tell it from others.
  std::string guid_name() const { return "0x" + guid; }
  /// As mlx5_0, or mlx5_0:2 for an adapter's second port.
  std::string adapter_port() const {
    return port > 1 ? adapter + ':' + std::to_string(port) : adapter;
  }
};

struct IbLink {
  Excerpt source;
  IbEnd near;
  IbEnd far;
  /// As 4xNDR, if it is printed.
  std::string mode;
  BitRate rate;
};

struct IbTopology {
  /// Those with a record of their own.
  std::vector<IbEnd> nodes;
  /// As printed, so most appear from both ends.
  std::vector<IbLink> links;
};

}  // namespace railfab
