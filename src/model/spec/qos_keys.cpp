#include "model/spec/qos_keys.h"

#include <fmt/core.h>

#include <cmath>

#include "core/text.h"

namespace railfab {
namespace {

constexpr auto kBufferSharings = std::to_array<Named<bool>>({{"dynamic", false}, {"fixed", true}});
// What SONiC's `dynamic_th` and both makers' chips take.
constexpr int kLargestAlphaExponent = 7;
// As in NVIDIA's defaults.
constexpr int kUsualKmaxOverKmin = 10;

// Devices hold whole numbers, and what is simulated must be what they hold.
std::int64_t whole_steps(const Field& field, double steps, Bounds<std::int64_t> bounds,
                         std::string_view unit) {
  const std::int64_t whole = std::llround(steps);
  if (std::abs(steps - static_cast<double>(whole)) > 1e-6 || whole < bounds.least ||
      whole > bounds.most) {
    field.refuse(fmt::format("is {}, which a device cannot be set to", in_quotes(field.node.text)),
                 fmt::format("use a whole number of {} from {} to {}", unit,
                             with_commas(bounds.least), with_commas(bounds.most)));
  }
  return whole;
}

template <class Time>
KeyReader into_time(Time& target, Bounds<std::int64_t> bounds) {
  return [&target, bounds](const Field& field) {
    const std::chrono::duration<double, typename Time::period> steps = field.duration();
    target = Time{whole_steps(field, steps.count(), bounds,
                              std::is_same_v<typename Time::period, std::milli> ? "ms" : "us")};
  };
}

KeyReader into_megabits(BitRate& target) {
  return [&target](const Field& field) {
    constexpr auto kMegabits = std::to_array<Named<double>>(
        {{"m", 1}, {"mbps", 1}, {"mb/s", 1}, {"g", 1e3}, {"gbps", 1e3}, {"gb/s", 1e3}});
    const double megabits = parse_with_unit(field.text(), field.path, kMegabits, "50Mbps");
    target = {whole_steps(field, megabits, {1, 1'600'000}, "Mb/s") * 1'000'000};
  };
}

KeyReader into_percent(int& target, int least, int most) {
  return [&target, least, most](const Field& field) {
    target = static_cast<int>(whole_steps(field, field.share() * 100, {least, most}, "per cent"));
  };
}

Keys class_keys(QosSpec& qos) {
  Keys keys;
  for (std::size_t index = 0; index < qos.classes.size(); ++index) {
    ClassSpec& traffic = qos.classes[index];
    keys.push_back(
        {.name = kTrafficClasses[index].name,
         .help = "a class of traffic",
         .children = {
             {"dscp", "26", "that marks its packets", into(traffic.dscp, 0, kDscpValues - 1)},
             {"priority", "3", "its queue", into(traffic.priority, 1, kPriorities - 1)},
             {"share", "70%", "of a busy link", into_percent(traffic.share, 1, 99)},
             {"lossless", "true", "where PFC is on", into(traffic.is_lossless)}}});
  }
  return keys;
}

void require_distinct_classes(const Field& field, const QosSpec& qos) {
  int shares = 0;
  std::string listed;
  for (std::size_t second = 0; second < qos.classes.size(); ++second) {
    const ClassSpec& traffic = qos.classes[second];
    const std::string_view name = kTrafficClasses[second].name;
    if (traffic.dscp == qos.cnp_dscp || traffic.priority == qos.cnp_priority) {
      field.refuse(fmt::format("gives {} the DSCP or priority of CNPs, {} and {}", name,
                               qos.cnp_dscp, qos.cnp_priority),
                   "choose another, or move qos.cnp: CNPs must not wait behind data");
    }
    for (std::size_t first = 0; first < second; ++first) {
      const ClassSpec& other = qos.classes[first];
      if (other.dscp == traffic.dscp) {
        field.refuse(fmt::format("gives {} and {} the same DSCP, {}", kTrafficClasses[first].name,
                                 name, traffic.dscp),
                     "give each class its own, or a leaf cannot tell them apart");
      }
      if (other.priority == traffic.priority && other.is_lossless != traffic.is_lossless) {
        field.refuse(fmt::format("puts {} and {} on priority {}, and only one is lossless",
                                 kTrafficClasses[first].name, name, traffic.priority),
                     "give the lossy one a priority of its own");
      }
    }
    shares += traffic.share;
    listed += fmt::format("{}{} {}%", second == 0 ? "" : ", ", name, traffic.share);
  }
  if (shares > 99) {
    field.refuse(fmt::format("has shares that add up to {}%: {}", shares, listed),
                 "lower one, to leave at least 1% for other traffic");
  }
}

Keys ecn_keys(EcnSpec& ecn, int& percent) {
  const auto into_size = [](Bytes& target) {
    return [&target](const Field& field) {
      target = parse_size(field.text(), field.path);
      if (target < Bytes{1024} || target > Bytes{1LL << 40}) {
        field.refuse("is not from 1 KiB to 1 TiB", "give it a unit, as in 150KiB");
      }
    };
  };
  return {{"speed", "400G", "of the ports that it is for",
           [&](const Field& field) { ecn.speed = field.rate().value; }},
          {"kmin", "150KiB", "the queue at which marking starts", into_size(ecn.curve.kmin)},
          {"kmax", "1500KiB", "the queue above which all is marked", into_size(ecn.curve.kmax)},
          {"pmax", "100%", "the share that is marked at kmax", into_percent(percent, 1, 100)}};
}

EcnSpec read_ecn_curve(const Field& item) {
  EcnSpec ecn{.where = item.node.where};
  Bytes& kmin = ecn.curve.kmin;
  Bytes& kmax = ecn.curve.kmax;
  int percent = 100;
  read_keys(item, ecn_keys(ecn, percent));
  ecn.curve.pmax = percent / 100.0;
  if (kmin == Bytes{} && kmax == Bytes{}) {
    item.refuse("has no thresholds", "write it like {kmin: 150KiB, kmax: 1500KiB, pmax: 20%}");
  }
  kmin = kmin == Bytes{} ? Bytes{kmax.count / kUsualKmaxOverKmin} : kmin;
  kmax = kmax == Bytes{} ? Bytes{kmin.count * kUsualKmaxOverKmin} : kmax;
  if (kmin > kmax) {
    item.refuse(fmt::format("has a kmin of {}, above its kmax of {}", to_text(kmin), to_text(kmax)),
                "lower kmin or raise kmax");
  }
  return ecn;
}

void read_ecn(const Field& field, std::vector<EcnSpec>& curves) {
  for (const Field& item : field.items()) {
    const EcnSpec ecn = read_ecn_curve(item);
    if (std::ranges::count(curves, ecn.speed, &EcnSpec::speed) > 0) {
      item.refuse("has two curves for the same ports", "give each a speed of its own");
    }
    curves.push_back(ecn);
  }
}

KeyReader into_watchdog(PfcWatchdog& watchdog) {
  // Within what SONiC's schema allows.
  return switch_or_map_of(
      {{"detect", "200ms", "how long a queue may be paused",
        into_time(watchdog.detect, {100, 1000})},
       {"restore", "200ms", "until PFC is obeyed again", into_time(watchdog.restore, {100, 1000})}},
      watchdog.is_on);
}

int alpha_exponent_in(const Field& field) {
  const auto parts = split(field.text().value, '/');
  const auto part = [&](std::size_t index) {
    return parse_number({parts[index], field.node.where}, field.path, {1e-9, 1e9});
  };
  const double exponent = std::log2(parts.size() == 2 ? part(0) / part(1) : part(0));
  if (parts.size() > 2 || exponent != std::round(exponent) ||
      std::abs(exponent) > kLargestAlphaExponent) {
    field.refuse("is not a power of two from 1/128 to 128", "use one, such as 1/4, 1 or 8");
  }
  return static_cast<int>(exponent);
}

KeyReader into_buffer(BufferSpec& buffer) {
  const Keys keys{
      {"sharing", "dynamic", "or fixed", into(buffer.has_fixed_shares, kBufferSharings)},
      {"alpha", "1", "a queue's limit, over the free buffer",
       [&](const Field& field) { buffer.alpha_exponent = alpha_exponent_in(field); }},
      {"headroom", "256KiB", "of every port, in place of the computed one",
       [&](const Field& field) {
         buffer.headroom = {parse_size(field.text(), field.path), field.node.where};
         if (buffer.headroom->value > Bytes{1LL << 40}) {
           field.refuse("is over 1 TiB", "check its unit");
         }
       }},
      {"headroom_pool", "50%", "of the ports' sum", [&](const Field& field) {
         int percent = 0;
         into_percent(percent, 1, 100)(field);
         buffer.headroom_pool = percent / 100.0;
       }}};
  return map_of(keys, [&buffer, keys](const Field& map) {
    buffer.where = map.node.key.where;
    read_keys(map, keys);
  });
}

// The ranges are those of the NIC's fields.
Keys dcqcn_keys(Dcqcn& dcqcn) {
  constexpr Bounds<std::int64_t> kPeriods{1, 131'071};
  const auto read_bytes = [&dcqcn](const Field& field) {
    const auto bytes = static_cast<double>(parse_size(field.text(), field.path).count);
    dcqcn.increase_bytes = {64 * whole_steps(field, bytes / 64, {1, 32'767}, "64-byte units")};
  };
  return {
      {"increase_period", "300us", "between rises of the rate",
       into_time(dcqcn.increase_period, kPeriods)},
      {"increase_bytes", "1MiB", "sent between rises of the rate", read_bytes},
      {"fast_recovery_steps", "1", "rises before the target rate rises too",
       into(dcqcn.fast_recovery_steps, 1, 31)},
      {"additive_increase", "5Mbps", "of the target rate", into_megabits(dcqcn.additive_increase)},
      {"hyper_increase", "50Mbps", "of the target rate, after many rises",
       into_megabits(dcqcn.hyper_increase)},
      {"decrease_period", "4us", "the least time between cuts of the rate",
       into_time(dcqcn.decrease_period, kPeriods)},
      {"min_decrease_factor", "50%", "the least that a cut leaves",
       into_percent(dcqcn.min_decrease_percent, 1, 100)},
      {"min_rate", "1Mbps", "of a queue pair", into_megabits(dcqcn.min_rate)},
      {"alpha_retention", "1019", "in 1,024ths", into(dcqcn.alpha_retention, 1, 1023)},
      {"alpha_period", "1us", "between updates of alpha", into_time(dcqcn.alpha_period, kPeriods)},
      {"initial_alpha", "1023", "in 1,024ths", into(dcqcn.initial_alpha, 1, 1023)},
      {"clamp_target_rate", "false", "every cut resets the target rate",
       into(dcqcn.clamps_target_rate)},
      {"cnp_interval", "4us", "the least time between CNPs",
       into_time(dcqcn.cnp_interval, {0, 4095})},
  };
}

}  // namespace

Key class_dscps_key(QosSpec& qos) {
  Keys keys;
  for (std::size_t index = 0; index < qos.classes.size(); ++index) {
    const std::string_view name = kTrafficClasses[index].name;
    const auto read = [&dscp = qos.classes[index].dscp, index, name](const Field& field) {
      const int given = field.integer(0, kDscpValues - 1).value;
      if (dscp != given && dscp != QosSpec{}.classes[index].dscp) {
        field.refuse(fmt::format("is {}, and qos.classes.{}.dscp is {}", given, name, dscp),
                     "remove one of the two");
      }
      dscp = given;
    };
    keys.push_back({name, "26", "its DSCP", read});
  }
  return {"dscp", "{collective: 26}", "of each traffic class",
          map_of(keys, [&qos, keys](const Field& field) {
            read_keys(field, keys);
            require_distinct_classes(field, qos);
          })};
}

Key qos_section(QosSpec& qos) {
  EcnSpec unused;
  int unused_percent = 0;
  const Keys keys{
      {.name = "classes", .help = "of traffic", .children = class_keys(qos)},
      {.name = "cnp",
       .help = "congestion notifications",
       .children = {{"dscp", "48", "that marks its packets",
                     into(qos.cnp_dscp, 1, kDscpValues - 1)},
                    {"priority", "6", "its queue", into(qos.cnp_priority, 1, kPriorities - 1)}}},
      {"pfc", "true", "otherwise the transport decides",
       suggesting({"on", "off"},
                  [&](const Field& field) {
                    qos.pfc = {parse_switch(field.text(), field.path), field.node.where};
                  })},
      {"watchdog", "{detect: 200ms, restore: 200ms}", "or off", into_watchdog(qos.watchdog)},
      {"ecn", "{kmin: 150KiB, kmax: 1500KiB, pmax: 100%}", "or a list, each with a speed",
       list_of(map_of(ecn_keys(unused, unused_percent),
                      [&](const Field& field) { read_ecn(field, qos.ecn); }))},
      {"buffer", "{sharing: dynamic, alpha: 1}", "of a switch", into_buffer(qos.buffer)},
      {.name = "dcqcn", .help = "the NICs' congestion control", .children = dcqcn_keys(qos.dcqcn)},
  };
  const auto read = [&qos, keys](const Field& field) {
    read_keys(field, keys);
    require_distinct_classes(field, qos);
  };
  return {.name = "qos",
          .help = "classes, PFC, ECN and buffers",
          .read = read,
          .starter = Key::Starter::omitted,
          .children = keys};
}

}  // namespace railfab
