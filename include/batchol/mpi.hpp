// Spreads a batch over the ranks of an MPI job, and gathers its results. No other header needs MPI.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <span>
#include <stdexcept>
#include <string_view>

#include <cuda_runtime_api.h>
#include <mpi.h>

#include <batchol/core/error.hpp>
#include <batchol/core/summary.hpp>
#include <batchol/core/views.hpp>
#include <batchol/runtime/status.hpp>

namespace batchol::mpi {

/// A rank's items: `count` of them, which may be 0, from the global index `first` on.
struct Share {
  std::int64_t first = 0;
  std::int64_t count = 0;

  bool operator==(const Share&) const = default;
};

namespace detail {

/// MPI ends the job itself unless the communicator has been told to return errors.
inline void check(int status, std::string_view routine) {
  if (status != MPI_SUCCESS)
    throw std::runtime_error(batchol::detail::concat("batchol::mpi: ", routine, " failed with status ", status));
}

struct Place {
  explicit Place(MPI_Comm comm) {
    check(MPI_Comm_rank(comm, &rank), "MPI_Comm_rank");
    check(MPI_Comm_size(comm, &ranks), "MPI_Comm_size");
  }
  int rank = 0;
  int ranks = 1;
};

template <class Value>
Value reduced(Value value, MPI_Datatype type, MPI_Op operation, MPI_Comm comm) {
  check(MPI_Allreduce(MPI_IN_PLACE, &value, 1, type, operation, comm), "MPI_Allreduce");
  return value;
}

/// This rank's place among all of the job's on its machine. Only the ranks of `comm` take part, so if there are others
/// it is the launcher that must know; failing that, ranks are taken to fill one machine after another.
inline int rank_on_machine(MPI_Comm comm) {
  const Place world(MPI_COMM_WORLD);
  if (Place(comm).ranks < world.ranks) {
    for (const char* name : {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "MV2_COMM_WORLD_LOCAL_RANK",
                             "PALS_LOCAL_RANKID", "SLURM_LOCALID"}) {
      const char* const value = std::getenv(name);
      const int rank = batchol::detail::parse_number<int>(value != nullptr ? value : "").value_or(-1);
      if (rank >= 0) return rank;
    }
    return world.rank;
  }
  MPI_Comm machine = MPI_COMM_NULL;
  check(MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine), "MPI_Comm_split_type");
  const int rank = Place(machine).rank;
  check(MPI_Comm_free(&machine), "MPI_Comm_free");
  return rank;
}

}  // namespace detail

/// This rank's part of `count` items of one size. Parts follow each other in rank order, and differ by one at most.
[[nodiscard]] inline Share share(Extent count, MPI_Comm comm = MPI_COMM_WORLD) {
  const detail::Place place(comm);
  const std::int64_t items = count.checked("mpi::share", "count");
  const std::int64_t each = items / place.ranks;
  const std::int64_t left = items % place.ranks;
  return {place.rank * each + std::min<std::int64_t>(place.rank, left), each + (place.rank < left ? 1 : 0)};
}

/// This rank's part of items of the given `orders`, which are host memory and the same on every rank. An item goes to
/// the rank in whose equal part of the work its middle lies.
[[nodiscard]] inline Share share(std::span<const int> orders, MPI_Comm comm = MPI_COMM_WORLD) {
  // Up to an order of about 100, an item's time goes with its bytes, and beyond that with its arithmetic.
  const auto work = [](int order) {
    const double n = std::max(order, 0);
    return 1 + n * n * (1 + n / 100);
  };
  double total = 0;
  for (const int order : orders) total += work(order);

  const detail::Place place(comm);
  Share mine;
  double before = 0;
  for (const int order : orders) {
    const int owner = std::min(static_cast<int>((before + work(order) / 2) / total * place.ranks), place.ranks - 1);
    mine.first += owner < place.rank ? 1 : 0;
    mine.count += owner == place.rank ? 1 : 0;
    before += work(order);
  }
  return mine;
}

inline namespace BATCHOL_DETAIL_BUILD {

/// Makes one of this machine's GPUs current, and returns its number. The ranks on a machine take its GPUs in turn,
/// whichever communicators they are in. Every rank of `comm` calls it. If any has no GPU, all throw `CudaError`, so
/// that none is left waiting.
inline int use_gpu(MPI_Comm comm = MPI_COMM_WORLD) {
  const int local_rank = detail::rank_on_machine(comm);
  int gpus = 0;
  cudaError_t status = cudaGetDeviceCount(&gpus);
  if (status == cudaSuccess) status = gpus > 0 ? cudaSetDevice(local_rank % gpus) : cudaErrorNoDevice;
  const int worst = detail::reduced<int>(status, MPI_INT, MPI_MAX, comm);
  batchol::detail::check_cuda(status, "choosing this rank's GPU");
  batchol::detail::check_cuda(static_cast<cudaError_t>(worst), "choosing another rank's GPU");
  return local_rank % std::max(gpus, 1);
}

}  // namespace BATCHOL_DETAIL_BUILD

/// The sum of every rank's `value`, such as its sum of log-determinants. Every rank calls it, and gets the result.
[[nodiscard]] inline double sum(double value, MPI_Comm comm = MPI_COMM_WORLD) {
  return detail::reduced(value, MPI_DOUBLE, MPI_SUM, comm);
}

/// The summary of the whole batch, with `first` as a global index, from each rank's `summarize` of its own share.
/// Every rank calls it, and gets the result.
[[nodiscard]] inline Summary summarize(const Summary& local, const Share& mine, MPI_Comm comm = MPI_COMM_WORLD) {
  constexpr std::int64_t none = std::numeric_limits<std::int64_t>::max();
  const std::int64_t own_first = local.failures > 0 ? mine.first + local.first : none;
  const std::int64_t first = detail::reduced(own_first, MPI_INT64_T, MPI_MIN, comm);
  return {.failures = detail::reduced(local.failures, MPI_INT64_T, MPI_SUM, comm),
          .first = first == none ? -1 : first,
          .first_info = detail::reduced(own_first == first ? local.first_info : 0, MPI_INT, MPI_SUM, comm)};
}

}  // namespace batchol::mpi
