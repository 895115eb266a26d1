#include "model/spec/prices.h"

#include <fmt/core.h>

#include "core/csv_reader.h"
#include "core/digit_groups.h"
#include "core/quantity.h"

namespace railfab {
namespace {

constexpr double kHighestPrice = 1e9;

bool remove_word(std::string& text, std::string_view word) {
  const auto size = text.size();
  text = std::string(trim(replace_all(text, word, "")));
  return text.size() != size;
}

}  // namespace

Price parse_price(const Text& text, std::string_view what) {
  const auto refuse = [&](std::string_view problem, std::string fix) {
    throw InputError({.where = text.where,
                      .cause = fmt::format("{} is {}, {}", what, in_quotes(text.value), problem),
                      .fix = std::move(fix)});
  };
  std::string number = to_lower(text.value);
  const bool is_placeholder = remove_word(number, "(placeholder)");
  for (const auto* mark : {"us$", "usd", "$", "'", "’"}) {
    remove_word(number, mark);
  }
  for (const auto* currency : {"€", "£", "¥", "eur", "gbp"}) {
    if (remove_word(number, currency)) {
      refuse("which is not in dollars", "convert it, or give every price without a currency");
    }
  }
  const bool in_thousands = number.ends_with('k');
  number.resize(number.size() - (in_thousands ? 1 : 0));
  if (!in_thousands && mark_is_ambiguous(number, '.')) {
    refuse("whose point may mark decimals or thousands", "write it like 1250 or 1.25");
  }
  const double dollars =
      parse_number({with_decimal_point(number), text.where}, what, {0, kHighestPrice});
  return {{dollars * (in_thousands ? 1e3 : 1)},
          is_placeholder ? PriceBasis::placeholder : PriceBasis::user};
}

void list_price(Supplies& supplies, const Text& part, Price price) {
  const auto [listed, is_new] =
      supplies.prices.try_emplace(canonical(part.value), ListedPrice{part, price});
  if (!is_new && listed->second.price.amount != price.amount) {
    throw InputError({.where = part.where,
                      .cause = fmt::format("{} has another price at {}", in_quotes(part.value),
                                           to_text(listed->second.part.where)),
                      .fix = "keep one of the two"});
  }
}

void read_price_list(const File& file, Supplies& supplies) {
  std::vector<CsvColumn> columns{{{"part", "part_name", "name", "item", "model"}},
                                 {{"unit_cost_usd", "price", "price_usd", "price_$", "unit_price",
                                   "unit_price_usd", "unit_cost", "cost"}},
                                 {{"price_basis"}, false}};
  // The other columns of bom.csv, so that an edited one needs no warning.
  for (const auto* name : {"kind", "description", "quantity", "spares", "unit_power_w",
                           "total_power_w", "total_cost_usd"}) {
    columns.push_back({{name}, false});
  }
  const std::size_t listed_before = supplies.prices.size();
  read_csv(file, columns, supplies.warnings, [&supplies](const std::vector<Text>& row) {
    Price price = parse_price(row[1], "the price");
    if (canonical(row[2].value) == "placeholder") {
      price.basis = PriceBasis::placeholder;
    }
    // bom.csv puts an apostrophe before a name that a spreadsheet would take for a number.
    list_price(supplies,
               {row[0].value.substr(row[0].value.starts_with('\'') ? 1 : 0), row[0].where}, price);
  });
  if (supplies.prices.size() == listed_before) {
    supplies.warnings.push_back({"empty_price_list",
                                 {file.path, 1},
                                 "this price list adds no price",
                                 "add a row for each part"});
  }
}

}  // namespace railfab
