// librailfab-mpi.so: the only code that is linked with MPI.
#include <mpi.h>

#include "system/sweep/mpi_calls.h"

namespace railfab {
namespace {

constexpr int kTag = 0;

void start(int* rank, int* ranks) {
  MPI_Init(nullptr, nullptr);
  MPI_Comm_rank(MPI_COMM_WORLD, rank);
  MPI_Comm_size(MPI_COMM_WORLD, ranks);
}

void send(int to, const char* bytes, int size) {
  MPI_Send(bytes, size, MPI_BYTE, to, kTag, MPI_COMM_WORLD);
}

bool probe(int* from, int* size) {
  int has_come = 0;
  MPI_Status status;
  // Open MPI looks before it makes progress, so only a second call sees what the first took in.
  for (int call = 0; call < 2 && has_come == 0; ++call) {
    MPI_Iprobe(MPI_ANY_SOURCE, kTag, MPI_COMM_WORLD, &has_come, &status);
  }
  if (has_come != 0) {
    *from = status.MPI_SOURCE;
    MPI_Get_count(&status, MPI_BYTE, size);
  }
  return has_come != 0;
}

void receive(int from, char* bytes, int size) {
  MPI_Recv(bytes, size, MPI_BYTE, from, kTag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

void finish() { MPI_Finalize(); }

}  // namespace

extern "C" const MpiCalls railfab_mpi_calls_1{start, send, probe, receive, finish};

}  // namespace railfab
