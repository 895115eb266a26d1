// A key table says, once, what a map may hold. It drives reading, --set, the starter spec and the
// JSON Schema.
#pragma once
#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/quantity.h"
#include "core/spelling.h"
#include "model/spec/hardware.h"
#include "model/spec/yaml_tree.h"

namespace railfab {

/// A value in a user's file, with its dotted path for errors.
struct Field {
  const YamlNode& node;
  std::string path;

  Text text() const;
  Located<int> integer(int least, int most) const;
  double number(double least, double most) const;
  Located<BitRate> rate() const;
  Duration duration() const;
  /// From milliseconds to 30 days.
  Located<Seconds> long_time() const;
  Metres length() const;
  /// `bare` is what a number without a unit counts.
  Watts power(Watts bare) const;
  /// `0.02` or `2%`.
  double share() const;
  template <class Table>
  auto choice(const Table& table) const {
    return Located<decltype(table[0].value)>{choose(text(), path, table).value, node.where};
  }

  /// A list's items; any other value is a list of one.
  std::vector<Field> items() const;
  /// A map's values, for maps whose keys the user chooses.
  std::vector<Field> entries() const;
  /// The items of a list, or of text with commas in it.
  std::vector<Text> words() const;
  /// A list of names or ranges, as one Slurm host list.
  Text host_list() const;

  [[noreturn]] void refuse(std::string_view problem, std::string fix) const;
};

/// Reads a file that a spec names, relative to the spec.
using Loader = std::function<File(const Text& path, Bytes limit)>;

struct Key;
using Keys = std::vector<Key>;

/// In a form's keys, it stands for names that the user chooses.
constexpr std::string_view kAnyKey = "*";

/// What a value may look like, for editors. By default it is any single value.
struct ValueForm {
  /// Of a map. They describe, and read nothing.
  std::shared_ptr<const Keys> keys;
  /// A single value may stand for that map.
  bool has_short_form = false;
  /// There may be a list of such values.
  bool may_repeat = false;
  std::vector<std::string> names;
  bool takes_other_names = false;
  std::optional<Bounds<double>> bounds;
  bool is_whole = false;
};

/// Reads one key's value, and knows its form.
struct KeyReader {
  KeyReader() = default;
  template <std::invocable<const Field&> Read>
  KeyReader(Read read) : function(std::move(read)) {}

  void operator()(const Field& field) const { function(field); }
  explicit operator bool() const { return function != nullptr; }

  std::function<void(const Field&)> function;
  ValueForm form;
};

struct Key {
  /// What `railfab init` does with it.
  enum class Starter { commented, set, omitted };

  std::string_view name;
  std::string_view example;
  std::string_view help;
  /// When empty, the value is a map of `children`.
  KeyReader read;
  Starter starter = Starter::commented;
  Keys children;
};

/// A map's keys, as they are written.
std::vector<std::string> keys_in(const YamlNode& map);

void require_known_keys(const Field& map, const Keys& keys);

/// Reads a map's keys in the table's order, so that a preset comes before what overrides it.
void read_keys(const Field& map, const Keys& keys);

/// These give a reader its form, which must be what it reads.
KeyReader list_of(KeyReader read);
KeyReader map_of(Keys keys, KeyReader read = {});
KeyReader value_or_map_of(Keys keys, KeyReader read = {});
KeyReader one_of(std::vector<std::string> names, KeyReader read = {});
/// Where other values are right too, such as names from the user's own catalogue.
KeyReader suggesting(std::vector<std::string> names, KeyReader read = {});

/// The table without its readers, so that it may outlive what they were bound to.
Keys unbound(Keys keys);

/// Readers for the commonest keys.
KeyReader into(Located<int>& target, int least, int most);
KeyReader into(int& target, int least, int most);
KeyReader into(double& target, double least, double most);
KeyReader into(bool& target);
KeyReader into(Located<BitRate>& target);
KeyReader into(Duration& target);
KeyReader into(std::string& target);

/// `on`, `off`, or a map of the settings of what is then on.
KeyReader switch_or_map_of(const Keys& keys, bool& is_on);

/// `table` outlives the reader.
template <class Target, class T, std::size_t size>
KeyReader into(Target& target, const std::array<Named<T>, size>& table) {
  return one_of(names_in(table), [&target, &table](const Field& field) {
    if constexpr (std::is_assignable_v<Target&, Located<T>>) {
      target = field.choice(table);
    } else {
      target = field.choice(table).value;
    }
  });
}

Keys operator+(Keys first, const Keys& second);

}  // namespace railfab
