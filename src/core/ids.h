// Ids are typed 32-bit indices into flat arrays: `enum class LinkId : std::uint32_t {}`.
#pragma once
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace railfab {

template <class Id>
constexpr std::uint32_t index_of(Id id) {
  return static_cast<std::uint32_t>(id);
}

template <class Id, class Integer>
constexpr Id id_at(Integer index) {
  return Id{static_cast<std::uint32_t>(index)};
}

template <class Id>
constexpr Id kNoId = Id{UINT32_MAX};

/// Consecutive ids, from `first` up to but without `last`.
template <class Id>
struct IdRange {
  struct Iterator {
    std::uint32_t index;
    Id operator*() const { return Id{index}; }
    void operator++() { ++index; }
    bool operator==(const Iterator&) const = default;
  };

  Id first{};
  Id last{};

  Iterator begin() const { return {index_of(first)}; }
  Iterator end() const { return {index_of(last)}; }
  std::size_t size() const { return index_of(last) - index_of(first); }
  bool empty() const { return first == last; }
  bool contains(Id id) const { return first <= id && id < last; }
  Id operator[](std::size_t offset) const { return id_at<Id>(index_of(first) + offset); }
};

/// A vector that only its own kind of id can index.
template <class Id, class T>
class IdVector {
 public:
  IdVector() = default;
  explicit IdVector(std::size_t size, const T& value = {}) : items_(size, value) {}

  decltype(auto) operator[](Id id) { return items_[index_of(id)]; }
  decltype(auto) operator[](Id id) const { return items_[index_of(id)]; }

  Id add(T item) {
    items_.push_back(std::move(item));
    return id_at<Id>(items_.size() - 1);
  }
  void reserve(std::size_t size) { items_.reserve(size); }

  std::size_t size() const { return items_.size(); }
  Id next_id() const { return id_at<Id>(items_.size()); }
  IdRange<Id> ids() const { return {Id{0}, next_id()}; }
  auto begin() { return items_.begin(); }
  auto end() { return items_.end(); }
  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }

 private:
  std::vector<T> items_;
};

}  // namespace railfab
