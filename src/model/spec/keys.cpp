#include "model/spec/keys.h"

#include <fmt/core.h>

#include <array>
#include <cmath>

namespace railfab {
namespace {

std::string join_path(std::string_view parent, std::string_view key) {
  return parent.empty() ? std::string(key) : fmt::format("{}.{}", parent, key);
}

std::string unknown_key_fix(const YamlNode& entry, const Keys& keys) {
  const std::string& name = entry.key.value;
  if (name.find(':') != std::string::npos) {
    return "put a space after the ':'";
  }
  for (const Key& section : keys) {
    if (std::ranges::find(section.children, name, &Key::name) != section.children.end()) {
      return fmt::format("indent it under '{}:'; the nearest key here is '{}'", section.name,
                         nearest(name, names_in(keys)));
    }
  }
  const std::string closest = nearest(name, names_in(keys));
  return is_near(name, closest) ? fmt::format("did you mean '{}'?", closest)
                                : fmt::format("the nearest known key is '{}'; use {}", closest,
                                              alternatives(names_in(keys)));
}

KeyReader whole_number(double least, double most, KeyReader read) {
  read.form.bounds = {least, most};
  read.form.is_whole = true;
  return read;
}

}  // namespace

void Field::refuse(std::string_view problem, std::string fix) const {
  throw InputError({.where = node.kind == YamlNode::Kind::scalar || node.key.value.empty()
                                 ? node.where
                                 : node.key.where,
                    .cause = fmt::format("{} {}", path.empty() ? "the file" : path, problem),
                    .fix = std::move(fix)});
}

Text Field::text() const {
  if (node.kind == YamlNode::Kind::null) {
    refuse("has no value", "give it one, or remove the line");
  }
  if (node.kind != YamlNode::Kind::scalar) {
    refuse("must be a single value", "write the value after the ':', on the same line");
  }
  if (node.text.starts_with("“") || node.text.starts_with("‘")) {
    refuse("is in typographic quotes", "use plain quotes (\"), or none");
  }
  return {node.text, node.where};
}

Located<int> Field::integer(int least, int most) const {
  return {static_cast<int>(parse_integer(text(), path, {least, most})), node.where};
}

double Field::number(double least, double most) const {
  return parse_number(text(), path, {least, most});
}

Located<BitRate> Field::rate() const { return {parse_bit_rate(text(), path), node.where}; }

Duration Field::duration() const {
  constexpr auto kPicoseconds = std::to_array<Named<double>>(
      {{"ns", 1e3}, {"us", 1e6}, {"µs", 1e6}, {"μs", 1e6}, {"ms", 1e9}, {"s", 1e12}});
  const double picoseconds = parse_with_unit(text(), path, kPicoseconds, "700ns or 1.5us");
  if (picoseconds > 1e12) {
    refuse("is over a second", "check its unit");
  }
  return Duration{std::llround(picoseconds)};
}

Located<Seconds> Field::long_time() const {
  constexpr auto kSeconds = std::to_array<Named<double>>({{"ms", 1e-3},
                                                          {"s", 1},
                                                          {"sec", 1},
                                                          {"second", 1},
                                                          {"seconds", 1},
                                                          {"m", 60},
                                                          {"min", 60},
                                                          {"mins", 60},
                                                          {"minute", 60},
                                                          {"minutes", 60},
                                                          {"h", 3600},
                                                          {"hr", 3600},
                                                          {"hrs", 3600},
                                                          {"hour", 3600},
                                                          {"hours", 3600}});
  const Seconds time{parse_with_unit(text(), path, kSeconds, "90s, 30min or 2h")};
  if (time > std::chrono::days{30}) {
    refuse("is over 30 days", "check its unit");
  }
  return {time, node.where};
}

Metres Field::length() const {
  constexpr auto kMetres = std::to_array<Named<double>>(
      {{"mm", 1e-3}, {"cm", 0.01}, {"m", 1}, {"km", 1e3}, {"ft", 0.3048}});
  const double metres = parse_with_unit(text(), path, kMetres, "500m or 40km");
  if (metres > 1e7) {
    refuse("is over 10,000 km", "check its unit");
  }
  return {metres};
}

Watts Field::power(Watts bare) const {
  const auto units = std::to_array<Named<double>>({{"", bare.count}, {"w", 1}, {"kw", 1e3}});
  const Watts amount{parse_with_unit(text(), path, units, "940W or 35kW")};
  if (amount > Watts{1e7}) {
    refuse("is over 10 MW", "check its unit");
  }
  return amount;
}

double Field::share() const {
  constexpr auto kShares = std::to_array<Named<double>>({{"", 1}, {"%", 0.01}});
  const double amount = parse_with_unit(text(), path, kShares, "2% or 0.02");
  if (amount > 1) {
    refuse("is over 100%", "write it like 2% or 0.02");
  }
  return amount;
}

std::vector<Field> Field::items() const {
  if (node.kind != YamlNode::Kind::list) {
    return {*this};
  }
  if (node.children.empty()) {
    refuse("is an empty list", "give it an item, or remove the line");
  }
  std::vector<Field> fields;
  fields.reserve(node.children.size());
  for (const auto& item : node.children) {
    fields.push_back({item, path});
  }
  return fields;
}

std::vector<Field> Field::entries() const {
  // A section whose keys are all commented out is null.
  if (node.kind != YamlNode::Kind::map && node.kind != YamlNode::Kind::null) {
    refuse("must be a map of keys", "write one 'key: value' a line, with a space after the ':'");
  }
  std::vector<Field> fields;
  fields.reserve(node.children.size());
  for (const auto& entry : node.children) {
    fields.push_back({entry, join_path(path, printable(entry.key.value))});
  }
  return fields;
}

std::vector<Text> Field::words() const {
  std::vector<Text> words;
  for (const Field& item : items()) {
    for (auto& word : split(item.text().value, ',')) {
      words.push_back({std::move(word), item.node.where});
    }
  }
  return words;
}

Text Field::host_list() const {
  std::string list;
  for (const Field& item : items()) {
    list += (list.empty() ? "" : ",") + item.text().value;
  }
  return {list, node.where};
}

std::vector<std::string> keys_in(const YamlNode& map) {
  std::vector<std::string> names;
  names.reserve(map.children.size());
  for (const YamlNode& entry : map.children) {
    names.push_back(entry.key.value);
  }
  return names;
}

void require_known_keys(const Field& map, const Keys& keys) {
  for (const Field& entry : map.entries()) {
    const Text& name = entry.node.key;
    const auto form_of = [](const Key& key) { return canonical(key.name); };
    if (std::ranges::find(keys, canonical(name.value), form_of) == keys.end()) {
      throw InputError({"unknown_key", name.where,
                        fmt::format("unknown key {}{}", in_quotes(name.value),
                                    map.path.empty() ? "" : " in " + map.path),
                        unknown_key_fix(entry.node, keys)});
    }
  }
}

void read_keys(const Field& map, const Keys& keys) {
  require_known_keys(map, keys);
  for (const Key& key : keys) {
    if (const auto* node = map.node.find(key.name)) {
      const Field field{*node, join_path(map.path, key.name)};
      if (key.read) {
        key.read(field);
      } else {
        read_keys(field, key.children);
      }
    }
  }
}

KeyReader list_of(KeyReader read) {
  read.form.may_repeat = true;
  return read;
}

KeyReader map_of(Keys keys, KeyReader read) {
  read.form.keys = std::make_shared<const Keys>(unbound(std::move(keys)));
  return read;
}

KeyReader value_or_map_of(Keys keys, KeyReader read) {
  read.form.has_short_form = true;
  return map_of(std::move(keys), std::move(read));
}

KeyReader one_of(std::vector<std::string> names, KeyReader read) {
  read.form.names = std::move(names);
  return read;
}

KeyReader suggesting(std::vector<std::string> names, KeyReader read) {
  read.form.takes_other_names = true;
  return one_of(std::move(names), std::move(read));
}

Keys unbound(Keys keys) {
  for (Key& key : keys) {
    key.read.function = nullptr;
    key.children = unbound(std::move(key.children));
  }
  return keys;
}

KeyReader into(Located<int>& target, int least, int most) {
  return whole_number(least, most, [&target, least, most](const Field& field) {
    target = field.integer(least, most);
  });
}

KeyReader into(int& target, int least, int most) {
  return whole_number(least, most, [&target, least, most](const Field& field) {
    target = field.integer(least, most).value;
  });
}

KeyReader into(double& target, double least, double most) {
  KeyReader read = [&target, least, most](const Field& field) {
    target = field.number(least, most);
  };
  read.form.bounds = {least, most};
  return read;
}

KeyReader into(bool& target) {
  return suggesting({"on", "off"}, [&target](const Field& field) {
    target = parse_switch(field.text(), field.path);
  });
}

KeyReader into(Located<BitRate>& target) {
  return [&target](const Field& field) { target = field.rate(); };
}

KeyReader into(Duration& target) {
  return [&target](const Field& field) { target = field.duration(); };
}

KeyReader into(std::string& target) {
  return [&target](const Field& field) { target = field.text().value; };
}

KeyReader switch_or_map_of(const Keys& keys, bool& is_on) {
  KeyReader read = value_or_map_of(keys, into(is_on));
  read.function = [keys, read_switch = read.function](const Field& field) {
    if (field.node.kind == YamlNode::Kind::scalar) {
      read_switch(field);
    } else {
      read_keys(field, keys);
    }
  };
  return read;
}

Keys operator+(Keys first, const Keys& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace railfab
