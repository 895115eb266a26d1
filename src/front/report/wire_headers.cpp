#include "front/report/wire_headers.h"

#include "core/checksum.h"
#include "core/ids.h"
#include "model/spec/qos_spec.h"

namespace railfab {
namespace {

constexpr std::uint8_t kIpv4Protocol = 4;
constexpr std::uint8_t kUdpProtocol = 17;
constexpr std::uint8_t kIpv6Protocol = 41;
constexpr std::uint8_t kRoutingProtocol = 43;
constexpr int kHopLimit = 64;
constexpr std::uint64_t kLocalMac = 0x0200'0000'0000;

}  // namespace

WireFrame& WireFrame::put(std::uint64_t value, int size) {
  for (int shift = 8 * (size - 1); shift >= 0; shift -= 8) {
    bytes_ += static_cast<char>(value >> shift);
  }
  return *this;
}

WireFrame& WireFrame::put(const Ipv6& address) {
  for (const std::uint16_t group : address.groups) {
    put(group, 2);
  }
  return *this;
}

void WireFrame::wrap(const WireFrame& header, std::uint8_t protocol) {
  bytes_.insert(0, header.bytes_);
  protocol_ = protocol;
}

void WireFrame::wrap_in_udp(std::uint16_t source_port, std::uint16_t destination_port) {
  wrap(WireFrame().put(source_port, 2).put(destination_port, 2).put(8 + bytes_.size(), 2).put(0, 2),
       kUdpProtocol);
}

void WireFrame::wrap_in_ipv4(Ipv4 source, Ipv4 destination, int tos) {
  constexpr int kVersionAndLength = 0x45;
  constexpr int kDoNotFragment = 0x4000;
  const auto header = [&](std::uint16_t checksum) {
    WireFrame fields;
    fields.put(kVersionAndLength, 1).put(tos, 1).put(20 + bytes_.size(), 2).put(kDoNotFragment, 4);
    fields.put(kHopLimit, 1)
        .put(protocol_, 1)
        .put(checksum, 2)
        .put(index_of(source), 4)
        .put(index_of(destination), 4);
    return fields;
  };
  wrap(header(internet_checksum(header(0).bytes_)), kIpv4Protocol);
}

void WireFrame::wrap_in_ipv6(const Ipv6& source, const Ipv6& destination, int traffic_class) {
  wrap(WireFrame()
           .put(6 << 28 | traffic_class << 20, 4)
           .put(bytes_.size(), 2)
           .put(protocol_, 1)
           .put(kHopLimit, 1)
           .put(source)
           .put(destination),
       kIpv6Protocol);
}

void WireFrame::wrap_in_segments(std::span<const Ipv6> segments, int segments_left) {
  constexpr int kSegmentRouting = 4;
  WireFrame header;
  header.put(protocol_, 1)
      .put(2 * segments.size(), 1)
      .put(kSegmentRouting, 1)
      .put(segments_left, 1)
      .put(segments.size() - 1, 1)
      .put(0, 3);
  for (std::size_t left = segments.size(); left > 0; --left) {
    header.put(segments[left - 1]);
  }
  wrap(header, kRoutingProtocol);
}

void WireFrame::wrap_in_ethernet(std::uint32_t from_port, std::uint32_t to_port) {
  wrap(WireFrame()
           .put(kLocalMac | to_port, 6)
           .put(kLocalMac | from_port, 6)
           .put(protocol_ == kIpv4Protocol ? 0x0800 : 0x86dd, 2),
       0);
}

WireFrame pfc_frame(std::uint32_t from_port, int priority, bool pauses) {
  constexpr std::uint64_t kMacControlAddress = 0x0180'c200'0001;
  constexpr int kMacControl = 0x8808;
  constexpr int kPfcOpcode = 0x0101;
  constexpr std::size_t kShortestFrame = 60;
  WireFrame frame;
  frame.put(kMacControlAddress, 6)
      .put(kLocalMac | from_port, 6)
      .put(kMacControl, 2)
      .put(kPfcOpcode, 2)
      .put(1U << priority, 2);
  for (int each = 0; each < kPriorities; ++each) {
    frame.put(pauses && each == priority ? 0xffff : 0, 2);
  }
  frame.add_zeros(kShortestFrame - frame.bytes().size());
  return frame;
}

}  // namespace railfab
