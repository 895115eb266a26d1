#pragma once
#include <initializer_list>

#include "core/random.h"

namespace railfab {

/// Seeded choices that are the same with every standard library.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : seed_(seed) {}

  int between(int least, int most) {
    return least + static_cast<int>(below(draw(seed_, ++throws_), most - least + 1));
  }
  double real(double least, double most) {
    return least + (most - least) * fraction(draw(seed_, ++throws_));
  }
  bool one_in(int count) { return between(1, count) == 1; }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[between(0, static_cast<int>(choices.size()) - 1)];
  }

 private:
  std::uint64_t seed_;
  std::uint64_t throws_ = 0;
};

}  // namespace railfab
