#include "model/spec/study_conflicts.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "core/spelling.h"
#include "core/text.h"

namespace railfab {
namespace {

/// The flags that override a key of the spec.
constexpr auto kKeysOfFlags = std::to_array<Named<std::string_view>>({
    {"--lb", "backend.load_balancing"},
    {"--transport", "backend.transport"},
    {"--headend", "paths.headend"},
    {"--qps", "nccl.env.NCCL_IB_QPS_PER_CONNECTION"},
    {"--pxn", "nccl.env.NCCL_PXN_DISABLE"},
    {"--algorithm", "nccl.env.NCCL_ALGO"},
    {"--protocol", "nccl.env.NCCL_PROTO"},
});

/// What a setting decides. Of two on one key, the later kind wins.
struct SettingEffect {
  enum class Kind { spec_key, variable, flag };
  std::string key;
  Kind kind{};
  const StudySetting* setting = nullptr;
  bool is_varied = false;
};

using SettingEffects = std::multimap<std::string, SettingEffect>;

/// Without a key, for a flag that the spec has no word for.
SettingEffect effect_of(const StudySetting& setting, bool is_varied) {
  using Kind = SettingEffect::Kind;
  if (setting.key == "--env") {
    return {"nccl.env." + split(setting.value.value, '=').front(), Kind::variable, &setting,
            is_varied};
  }
  if (!setting.is_flag()) {
    return {setting.key, Kind::spec_key, &setting, is_varied};
  }
  const auto* const row =
      std::ranges::find(kKeysOfFlags, setting.key, &Named<std::string_view>::name);
  return {row == kKeysOfFlags.end() ? "" : std::string(row->value), Kind::flag, &setting,
          is_varied};
}

/// One of each kind and key is enough to find a conflict.
void add_effects(const StudySettings& settings, bool is_varied, SettingEffects& effects) {
  for (const StudySetting& setting : settings) {
    const SettingEffect effect = effect_of(setting, is_varied);
    const std::string form = study_key_form(effect.key);
    const auto [first, last] = effects.equal_range(form);
    if (!effect.key.empty() && std::none_of(first, last, [&](const auto& known) {
          return known.second.kind == effect.kind && known.second.is_varied == is_varied;
        })) {
      effects.emplace(form, effect);
    }
  }
}

void require_unmasked(const SettingEffect& own, const SettingEffects& others) {
  const std::string form = study_key_form(own.key);
  const std::string value = canonical(own.setting->value.value);
  for (auto entry = others.lower_bound(form);
       entry != others.end() && entry->first.starts_with(form); ++entry) {
    const SettingEffect& other = entry->second;
    // A key within a section overrides only a section that gives it too.
    const bool masks =
        entry->first == form
            ? other.kind > own.kind || other.is_varied
            : value.find(canonical(split(other.key, '.').back()) + '"') != std::string::npos;
    if (masks) {
      throw InputError({"repeated_key", other.setting->value.where,
                        fmt::format("this sets {}, which is also varied at {}",
                                    in_quotes(other.key), to_text(own.setting->value.where)),
                        "keep one of the two"});
    }
  }
}

}  // namespace

void require_effective_axes(const StudyGrid& grid) {
  for (const StudyAxis& axis : grid.axes) {
    SettingEffects others;
    add_effects(grid.fixed, false, others);
    for (const StudyAxis& other : grid.axes) {
      for (std::size_t index = 0; &other != &axis && index < other.choices.size(); ++index) {
        add_effects(other.choices[index].settings, true, others);
      }
    }
    for (const StudyChoice& choice : axis.choices) {
      for (const StudySetting& setting : choice.settings) {
        if (const SettingEffect own = effect_of(setting, true); !own.key.empty()) {
          require_unmasked(own, others);
        }
      }
    }
  }
}

}  // namespace railfab
