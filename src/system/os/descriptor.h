// Files as descriptors: unlike streams, they say why a call failed. `name` is what errors show.
#pragma once
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

namespace railfab {

namespace fs = std::filesystem;

/// Owns the result of open(2), which is negative if that failed.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int number() const { return number_; }
  int release() { return std::exchange(number_, -1); }

 private:
  int number_;
};

Descriptor open_to_read(const std::string& path);

void read_chunks(int descriptor, const std::string& name,
                 const std::function<void(std::string_view)>& on_chunk);

void write_all(int descriptor, const std::string& name, std::string_view text);

/// `path` must not exist. A failure can leave part of the file there.
void create_file(const fs::path& path, const std::string& name, std::string_view text);

}  // namespace railfab
