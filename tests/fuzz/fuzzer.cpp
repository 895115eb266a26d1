// libFuzzer's way into the target that FUZZ_TARGET names. tests/fuzz/run builds and starts it.
#include <filesystem>

#include "fuzz/mutation.h"
#include "fuzz/targets.h"

namespace {

const railfab::fuzz::Target* chosen = nullptr;

}  // namespace

/// Writes the target's samples to the folder FUZZ_CORPUS. Without a target, it lists them all.
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  using railfab::fuzz::kTargets;
  const char* name = std::getenv("FUZZ_TARGET");
  chosen = std::ranges::find(kTargets, name ? name : "", &railfab::fuzz::Target::name);
  if (chosen == kTargets.end()) {
    fmt::print(name ? stderr : stdout, "{}\n", fmt::join(railfab::names_in(kTargets), " "));
    std::exit(name ? 2 : 0);
  }
  if (const char* corpus = std::getenv("FUZZ_CORPUS")) {
    std::filesystem::create_directories(corpus);
    int count = 0;
    for (const std::string& sample : chosen->samples()) {
      std::ofstream(fmt::format("{}/sample-{}", corpus, ++count)) << sample;
    }
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chosen->accepts(std::string(data, data + size));
  return 0;
}

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

/// Edits of bytes seldom make an extreme number, so one mutation in three is the unit tests' kind.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t room, unsigned seed) {
  railfab::Dice dice(seed);
  if (dice.between(0, 2) > 0) {
    return LLVMFuzzerMutate(data, size, room);
  }
  const std::string text = railfab::fuzz::mutated(std::string(data, data + size), dice);
  return text.copy(reinterpret_cast<char*>(data), room);
}
