// MPI's default error handler ends the whole job, so no result needs checking here.
#include <mpi.h>

#include <chrono>
#include <thread>

#include "experiment/mpi/ranks.hpp"

namespace ensue::experiment {
namespace {

class MpiRanks final : public Ranks {
 public:
  MpiRanks() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &own_);
    MPI_Comm_size(MPI_COMM_WORLD, &count_);
  }
  MpiRanks(const MpiRanks&) = delete;
  ~MpiRanks() override { MPI_Finalize(); }

  int own() const override { return own_; }
  int count() const override { return count_; }

  void send(int rank, std::string_view message) override {
    MPI_Send(message.data(), static_cast<int>(message.size()), MPI_BYTE, rank, 0, MPI_COMM_WORLD);
  }

  int receive(std::string& message) override {
    MPI_Status status;
    // A blocking receive would spin, on a core that is wanted for the runs.
    for (int has_come = 0;; std::this_thread::sleep_for(std::chrono::microseconds(200))) {
      MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &has_come, &status);
      if (has_come != 0) break;
    }
    int size = 0;
    MPI_Get_count(&status, MPI_BYTE, &size);
    message.resize(size);
    MPI_Recv(message.data(), size, MPI_BYTE, status.MPI_SOURCE, 0, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
    return status.MPI_SOURCE;
  }

 private:
  int own_ = 0;
  int count_ = 1;
};

}  // namespace

extern "C" Ranks* ensue_join_ranks() { return new MpiRanks(); }

}  // namespace ensue::experiment
