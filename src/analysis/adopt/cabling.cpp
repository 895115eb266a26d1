#include "analysis/adopt/cabling.h"

#include "analysis/evidence/log_line.h"
#include "model/fabric/naming.h"

namespace railfab {

PortsByDevice Cabling::ports() const {
  PortsByDevice found;
  for (const SiteCable& cable : cables) {
    for (const int side : {0, 1}) {
      found[cable.ends[side].device].push_back({&cable, side});
    }
  }
  for (auto& [device, own] : found) {
    std::ranges::sort(own, [](const CabledPort& a, const CabledPort& b) {
      return NaturalOrder()(a.near().port, b.near().port);
    });
  }
  return found;
}

void Cabling::leave_out(const std::function<bool(const SiteCable&)>& matches, Remark why,
                        Remarks& remarks) {
  std::erase_if(cables, [&](const SiteCable& cable) {
    const bool goes = matches(cable);
    if (goes) {
      why.items.push_back(cable.text());
    }
    return goes;
  });
  remark_on_items(remarks.left_out, std::move(why));
}

void remark_on_items(std::vector<Remark>& list, Remark remark) {
  if (!remark.items.empty()) {
    std::ranges::sort(remark.items, NaturalOrder());
    list.push_back(std::move(remark));
  }
}

std::string listable_name(std::string_view name) {
  constexpr std::size_t kLongestLabel = 63;  // RFC 1035, in bytes.
  return name.empty() ? "" : plain_name(name).substr(0, kLongestLabel);
}

bool name_has(std::string_view name, std::string_view words, std::string_view short_words) {
  std::string spaced = ' ' + to_lower(name) + ' ';
  std::ranges::replace_if(spaced, [](char c) { return c < 'a' || c > 'z'; }, ' ');
  const auto is_inside = [&](std::string_view word) { return spaced.find(word) != kNotFound; };
  return std::ranges::any_of(words_of(words), is_inside) ||
         std::ranges::any_of(words_of(short_words), [&](std::string_view word) {
           return is_inside(' ' + std::string(word) + ' ');
         });
}

std::map<std::string, int> switch_islands(const Cabling& cabling, const PortsByDevice& ports) {
  std::map<std::string, int> islands;
  int count = 0;
  for (const auto& entry : ports) {
    if (cabling.hosts.contains(entry.first) || islands.contains(entry.first)) {
      continue;
    }
    std::vector<std::string> queue{entry.first};
    islands[entry.first] = count;
    for (std::size_t at = 0; at < queue.size(); ++at) {
      for (const CabledPort& port : ports.at(queue[at])) {
        const std::string& peer = port.far().device;
        if (!cabling.hosts.contains(peer) && islands.try_emplace(peer, count).second) {
          queue.push_back(peer);
        }
      }
    }
    ++count;
  }
  return islands;
}

}  // namespace railfab
