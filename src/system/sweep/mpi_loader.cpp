#include "system/sweep/mpi_loader.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <filesystem>

#include "core/error.h"

namespace railfab {
namespace {

constexpr const char* kMpiModule = "librailfab-mpi.so";

}  // namespace

const MpiCalls& load_mpi_module() {
  std::error_code unreadable;
  const auto beside = std::filesystem::read_symlink("/proc/self/exe", unreadable).parent_path();
  const std::filesystem::path installed = beside.parent_path() / "lib/railfab";
  for (const auto& path : {beside / kMpiModule, installed / kMpiModule}) {
    if (!std::filesystem::exists(path, unreadable)) {
      continue;
    }
    // Open MPI's own plugins need its symbols to be global.
    void* module = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
    if (const void* calls = module == nullptr ? nullptr : dlsym(module, kMpiCallsSymbol)) {
      return *static_cast<const MpiCalls*>(calls);
    }
    throw EnvironmentError({.cause = fmt::format("cannot load {}: {}", kMpiModule, dlerror()),
                            .fix = "install Open MPI 4 or later and put its libraries on "
                                   "LD_LIBRARY_PATH, or build railfab on this system"});
  }
  throw EnvironmentError(
      {.cause = fmt::format("several ranks need {}, which is in neither {} nor {}", kMpiModule,
                            beside.string(), installed.string()),
       .fix =
           "build railfab where Open MPI's headers are installed, or run it without a launcher"});
}

}  // namespace railfab
