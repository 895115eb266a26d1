#include "analysis/evidence/prometheus_reply.h"

#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "analysis/evidence/log_line.h"
#include "core/plain_text.h"

namespace railfab {
namespace {

namespace ondemand = simdjson::ondemand;

constexpr std::size_t kMostBytesBeforeReply = 4096;

/// Past a prompt, a remark or the headers of `curl -i`.
std::size_t start_of_json(std::string_view text) {
  text = text.substr(0, kMostBytesBeforeReply);
  std::size_t start = 0;
  constexpr std::string_view kBlanks = " \t\r\n";
  while ((start = text.find_first_not_of(kBlanks, start)) != kNotFound) {
    const std::size_t next = text.find_first_not_of(kBlanks, start + 1);
    // A prompt may start with a bracket too.
    if (text[start] == '{' ||
        (text[start] == '[' && next != kNotFound && (text[next] == '{' || text[next] == ']'))) {
      break;
    }
    start = text.find_first_of("\r\n", start);
  }
  return start;
}

/// The last bracket of the last reply, which a prompt or a fence may follow; or none, if it is cut.
std::size_t end_of_json(std::string_view text, std::size_t start) {
  const std::size_t brace = text.find_last_of("{}");
  const bool has_brace = brace != kNotFound && brace >= start;
  if (has_brace && text[brace] == '{') {
    return kNotFound;
  }
  return text[start] == '{' ? brace : text.find(']', has_brace ? brace : start);
}

class ReplyReader {
 public:
  ReplyReader(File file, const std::function<void(const TimeSeries&)>& on_series)
      : file_(std::move(file)), on_series_(on_series) {
    file_.content = plain_paste(std::move(file_.content));
  }

  ReplyStatus read() && {
    const std::size_t start = start_of_json(file_.content);
    const std::size_t last = start == kNotFound ? kNotFound : end_of_json(file_.content, start);
    if (last == kNotFound) {
      refuse_cut();
    }
    const std::size_t size = last + 1 - start;
    file_.content.resize(last + 1);
    file_.content.append(simdjson::SIMDJSON_PADDING, ' ');

    try {
      ondemand::parser parser;
      ondemand::document_stream replies =
          parser.iterate_many(file_.content.data() + start, size, size);
      for (auto reply : replies) {
        read_reply(reply.value());
      }
      if (replies.truncated_bytes() > 0) {
        refuse_cut();
      }
    } catch (const simdjson::simdjson_error& error) {
      if (!read_any_) {
        require_utf8(file_.content, {file_.path, 1});
      }
      refuse(fmt::format("the reply is malformed or cut short ({})", error.what()));
    }
    if (!read_any_) {
      refuse("this JSON is no reply of Prometheus");
    }
    return std::move(status_);
  }

 private:
  [[noreturn]] void refuse(std::string cause) const {
    throw InputError({"syntax",
                      {file_.path, series_.line},
                      std::move(cause),
                      "save the whole reply of /api/v1/query_range"});
  }
  [[noreturn]] void refuse_cut() {
    move_to(file_.content.data() + file_.content.size());
    refuse("the reply is cut short");
  }

  void move_to(const char* place) {
    const char* text = file_.content.data();
    series_.line += static_cast<int>(std::count(text + counted_, place, '\n'));
    counted_ = place - text;
  }

  void read_reply(ondemand::document_reference reply) {
    if (reply.type() == ondemand::json_type::array) {
      read_result(reply.get_array());
      return;
    }

    for (ondemand::field field : reply.get_object()) {
      if (field.key() == "data" && !field.value().is_null()) {
        read_data(field.value());

      } else if (field.key() == "error") {
        status_.error = std::string_view(field.value());
        read_any_ = true;
      } else if (field.key() == "warnings" && !field.value().is_null()) {
        for (const std::string_view warning : field.value().get_array()) {
          status_.warnings.emplace_back(warning);
        }
      }
    }
  }

  void read_data(ondemand::value data) {
    for (ondemand::field field : data.get_object()) {
      if (field.key() == "resultType" && std::string_view(field.value()) != "matrix") {
        refuse_instant_query();
      }
      if (field.key() == "result" && !field.value().is_null()) {
        read_result(field.value().get_array());
      }
    }
  }

  [[noreturn]] void refuse_instant_query() const {
    refuse("this is the reply to an instant query, which shows no change");
  }

  void read_result(ondemand::array result) {
    read_any_ = true;
    for (ondemand::value each : result) {
      read_series(each);
    }
  }

  void read_series(ondemand::value series) {
    move_to(series.raw_json_token().begin());
    series_.labels.clear();
    series_.samples.clear();
    for (ondemand::field field : series.get_object()) {
      if (field.key() == "metric") {
        for (ondemand::field label : field.value().get_object()) {
          const std::string_view name = label.unescaped_key();
          series_.labels.emplace(name, std::string_view(label.value()));
        }
      } else if (field.key() == "values") {
        for (ondemand::array pair : field.value().get_array()) {
          read_sample(pair);
        }
      } else if (field.key() == "value") {
        refuse_instant_query();
      }
    }
    if (!std::ranges::is_sorted(series_.samples, {}, &TimedValue::time)) {
      std::ranges::sort(series_.samples, {}, &TimedValue::time);
    }
    on_series_(series_);
  }

  void read_sample(ondemand::array pair) {
    TimedValue sample;
    int place = 0;
    for (ondemand::value item : pair) {
      if (place++ == 0) {
        sample.time = Instant{Seconds{item.get_double().value()}};
      } else {
        sample.value = value_of(item);
      }
    }
    if (place != 2) {
      refuse("a sample is no pair of a time and a value");
    }
    if (std::isfinite(sample.value)) {
      series_.samples.push_back(sample);
    }
  }

  // A string, so that it can be NaN or +Inf.
  double value_of(ondemand::value item) const {
    if (item.type() == ondemand::json_type::number) {
      return item;
    }
    const std::string_view text = item;
    double value = 0;
    const auto [end, error] =
        std::from_chars(text.begin() + (text.starts_with('+') ? 1 : 0), text.end(), value);
    if (end != text.end() || error != std::errc{}) {
      refuse(fmt::format("the value {} is no number", in_quotes(text)));
    }
    return value;
  }

  File file_;
  const std::function<void(const TimeSeries&)>& on_series_;
  TimeSeries series_{.line = 1};
  std::ptrdiff_t counted_ = 0;
  ReplyStatus status_;
  bool read_any_ = false;
};

}  // namespace

std::string_view TimeSeries::label(std::string_view name) const {
  const auto found = labels.find(name);
  return found == labels.end() ? std::string_view() : found->second;
}

std::string TimeSeries::selector() const {
  std::string matchers;
  for (const auto& [name, value] : labels) {
    if (name != "__name__") {
      matchers += fmt::format("{}{}=\"{}\"", matchers.empty() ? "" : ",", name, value);
    }
  }
  return fmt::format("{}{{{}}}", label("__name__"), matchers);
}

bool holds_json(std::string_view text) {
  return start_of_json(plain_paste(std::string(text.substr(0, kMostBytesBeforeReply)))) !=
         kNotFound;
}

ReplyStatus read_prometheus_replies(File file,
                                    const std::function<void(const TimeSeries&)>& on_series) {
  return ReplyReader(std::move(file), on_series).read();
}

}  // namespace railfab
