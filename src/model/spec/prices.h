#pragma once
#include "core/text.h"
#include "model/spec/hardware.h"

namespace railfab {

/// `1250`, `$1,250.50`, `1250,50`, `150k`, `1250 USD`. A price that ends in `(placeholder)` is one.
Price parse_price(const Text& text, std::string_view what);

/// Refuses a part that already has another price.
void list_price(Supplies& supplies, const Text& part, Price price);

/// A table of `part` and `unit_cost_usd`, such as an edited bom.csv.
void read_price_list(const File& file, Supplies& supplies);

}  // namespace railfab
