#include "base/cluster/mpi.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstdint>
#include <thread>

#include "treadle/error.hpp"

namespace treadle::cluster {

Mpi::Mpi() : in_place(std::bit_cast<Handle>(std::uintptr_t{1})) {
  // Its components are plug-ins, which look for its symbols.
  void* const library = dlopen("libmpi.so.40", RTLD_NOW | RTLD_GLOBAL);
  if (library == nullptr)
    throw Error(fmt::format("mpirun started this, but Open MPI cannot be loaded: {}", dlerror()));
  const auto find = [&]<class Pointer>(Pointer& target, const char* name) {
    // A program that links to MPI has its own copies of the objects, which then stand.
    target = reinterpret_cast<Pointer>(dlsym(RTLD_DEFAULT, name));
    if (target == nullptr) throw Error(fmt::format("this Open MPI has no {}", name));
  };
  int (*initialized)(int* flag) = nullptr;
  int (*initialize)(int*, char***, int wanted, int* provided) = nullptr;
  int (*duplicate)(Handle group, Handle * copy) = nullptr;
  int (*query_threads)(int* provided) = nullptr;
  int (*on_errors)(Handle group, Handle handler) = nullptr;
  Handle world = nullptr;
  Handle end_the_job = nullptr;
  find(initialized, "MPI_Initialized");
  find(initialize, "MPI_Init_thread");
  find(duplicate, "MPI_Comm_dup");
  find(query_threads, "MPI_Query_thread");
  find(on_errors, "MPI_Comm_set_errhandler");
  find(finalized, "MPI_Finalized");
  find(finalize, "MPI_Finalize");
  find(op_create, "MPI_Op_create");
  find(test_all, "MPI_Testall");
  find(wait_all, "MPI_Waitall");
  find(probe, "MPI_Iprobe");
  find(send, "MPI_Isend");
  find(receive, "MPI_Irecv");
  find(broadcast, "MPI_Bcast");
  find(all_gather, "MPI_Allgather");
  find(all_reduce, "MPI_Allreduce");
  find(start_all_reduce, "MPI_Iallreduce");
  find(world, "ompi_mpi_comm_world");
  find(end_the_job, "ompi_mpi_errors_are_fatal");
  find(sum, "ompi_mpi_op_sum");
  for (int i = 0; i < 4; ++i) find(words[i], fmt::format("ompi_mpi_uint{}_t", 8 << i).c_str());

  if (has_ended()) throw Error("the program has ended MPI, which the ranks need");
  int has_started = 0;
  initialized(&has_started);
  is_ours = has_started == 0;
  constexpr int one_thread_at_a_time = 2;
  int provided = 0;
  if (is_ours) initialize(nullptr, nullptr, one_thread_at_a_time, &provided);
  query_threads(&provided);
  serves_any_thread = provided >= one_thread_at_a_time;
  if (duplicate(world, &group) != 0) throw Error("MPI cannot copy MPI_COMM_WORLD");
  // The copy has the program's handler, and that of mpi4py lets a failed call return.
  on_errors(group, end_the_job);
}

void Mpi::wait(std::span<Handle> requests) const {
  using namespace std::chrono_literals;
  const auto begin = std::chrono::steady_clock::now();
  for (int have_ended = 0;;) {
    test_all(static_cast<int>(requests.size()), requests.data(), &have_ended, nullptr);
    if (have_ended != 0) return;
    const std::chrono::nanoseconds waited = std::chrono::steady_clock::now() - begin;
    if (waited > 5ms)
      std::this_thread::sleep_for(std::min<decltype(waited / 64)>(waited / 64, 1ms));
  }
}

void Mpi::finish(std::span<Handle> requests) const {
  wait_all(static_cast<int>(requests.size()), requests.data(), nullptr);
}

Mpi::Handle Mpi::word(std::size_t bytes) const { return words[std::countr_zero(bytes)]; }

bool Mpi::has_ended() const {
  int flag = 0;
  finalized(&flag);
  return flag != 0;
}

}  // namespace treadle::cluster
