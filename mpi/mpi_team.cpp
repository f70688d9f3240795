// MPI's default handler ends the whole job on any failure, so no call's result needs a look.

#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <thread>

#include "cda/team.h"

namespace cda {
namespace {

/// Calls work(first, count) on pieces whose count fits MPI's int.
template <class Work>
void in_pieces(std::size_t count, const Work& work) {
  constexpr std::size_t piece = 1 << 28;
  for (std::size_t first = 0; first < count; first += piece)
    work(first, static_cast<int>(std::min(piece, count - first)));
}

class MpiTeam final : public Team {
 public:
  MpiTeam() {
    int granted = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &granted);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }

  std::size_t rank() const override { return rank_; }
  std::size_t size() const override { return size_; }

  void send(std::size_t rank, std::string_view bytes) override {
    const std::uint64_t size = bytes.size();
    MPI_Send(&size, 1, MPI_UINT64_T, static_cast<int>(rank), 0, MPI_COMM_WORLD);
    in_pieces(size, [&](std::size_t first, int count) {
      MPI_Send(&bytes[first], count, MPI_BYTE, static_cast<int>(rank), 0, MPI_COMM_WORLD);
    });
  }

  std::string receive() override {
    // A waiting MPI call spins, and the leader may want the core meanwhile.
    while (!has_message()) std::this_thread::sleep_for(std::chrono::microseconds(100));
    std::uint64_t size = 0;
    MPI_Recv(&size, 1, MPI_UINT64_T, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    std::string bytes(size, '\0');
    in_pieces(size, [&](std::size_t first, int count) {
      MPI_Recv(&bytes[first], count, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    });
    return bytes;
  }

  void sum(std::span<float> values) override {
    in_pieces(values.size(), [&](std::size_t first, int count) {
      MPI_Allreduce(MPI_IN_PLACE, &values[first], count, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
    });
  }

  void leave() override { MPI_Finalize(); }

 private:
  static bool has_message() {
    int found = 0;
    MPI_Iprobe(0, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    return found != 0;
  }

  int rank_ = 0;
  int size_ = 1;
};

}  // namespace
}  // namespace cda

extern "C" cda::Team* cda_join_mpi_1() {
  return new cda::MpiTeam;
}
