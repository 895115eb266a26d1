// All that the program asks of librailfab-mpi.so. A call that fails ends the process, as in MPI.
#pragma once

namespace railfab {

struct MpiCalls {
  void (*start)(int* rank, int* ranks);
  void (*send)(int to, const char* bytes, int size);
  /// Whether a message has come. It does not wait.
  bool (*probe)(int* from, int* size);
  void (*receive)(int from, char* bytes, int size);
  void (*finish)();
};

/// The module's one symbol, an MpiCalls. A change to that struct needs a new number here.
constexpr const char* kMpiCallsSymbol = "railfab_mpi_calls_1";

}  // namespace railfab
