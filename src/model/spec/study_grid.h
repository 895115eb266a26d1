// A study is a grid. Each point takes one choice from every axis.
#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"

namespace railfab {

/// The key of the setting that names a point's spec.
constexpr std::string_view kStudySpecKey = "spec";
/// Reports treat these two axes apart from the others.
constexpr std::string_view kWorkloadAxis = "workload";
constexpr std::string_view kSeedAxis = "seed";

struct StudySetting {
  /// `spec`, a flag of simulate such as `--lb`, or a spec key such as `servers.count`.
  std::string key;
  /// As on the command line.
  Text value;
  /// Whether the flag may be repeated. Otherwise a choice's value replaces the study's.
  bool adds_up = false;

  bool is_flag() const { return key.starts_with("--"); }
};

using StudySettings = std::vector<StudySetting>;

/// Those that are spec keys, as --set gives them.
std::vector<Text> spec_overrides(const StudySettings& settings);

struct StudyChoice {
  std::string label;
  StudySettings settings;
};

struct StudyAxis {
  std::string name;
  std::vector<StudyChoice> choices;
};

struct StudyGrid {
  /// Of every point.
  StudySettings fixed;
  /// The last changes fastest.
  std::vector<StudyAxis> axes;

  std::size_t points() const;
  /// An index for each axis.
  std::vector<std::size_t> choices_of(std::size_t point) const;
  std::vector<std::string> labels_of(std::size_t point) const;
  /// Sorted by key, so that a section comes before its keys and the order of axes does not matter.
  StudySettings settings_of(std::size_t point) const;
};

/// The form in which two spellings of a setting's key are equal.
std::string study_key_form(std::string_view key);

}  // namespace railfab
