#pragma once
#include <array>
#include <unordered_map>

#include "model/physical/cages.h"
#include "model/physical/products.h"

namespace railfab {

/// Every part that was priced, ordered or not. The user's price list overrides the catalogue.
class PartShelf {
 public:
  explicit PartShelf(const Supplies& supplies) : supplies_(supplies) {}

  /// The part of that name, which is added if it is new.
  PartId stock(PartKind kind, const Product& product);

  PartId module(int medium, const CageShape& cage);
  PartId fibre(int medium, int legs, Metres length);
  PartId assembly(int medium, BitRate trunk, int legs, BitRate leg, Metres length);

  Dollars price(PartId part) const { return parts[part].price; }

  IdVector<PartId, Part> parts;

 private:
  /// What makes a part, as numbers, so that asking again builds no name.
  using Recipe = std::array<std::int64_t, 6>;
  struct RecipeHash {
    std::size_t operator()(const Recipe& recipe) const;
  };

  template <class Describe>
  PartId remembered(PartKind kind, const Recipe& recipe, Describe describe);

  const Supplies& supplies_;
  std::unordered_map<std::string, PartId> by_name_;
  std::unordered_map<Recipe, PartId, RecipeHash> by_recipe_;
};

}  // namespace railfab
