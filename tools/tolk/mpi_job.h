#pragma once

#include <memory>
#include <string>

#include "train/ranks.h"

namespace tolk {

struct MpiJob {
  // Ending them waits for all ranks, unless an exception does it. Then all end when this one does.
  std::unique_ptr<const Ranks> ranks;
  int cores = 1;  // this rank's share of those that it may use
};

// Joins the processes that mpirun or srun started with this one. Only the first of them keeps its log.
// Without a launcher, this process is alone and MPI stays untouched.
MpiJob join_mpi_job();

// The library's name and version, or that there is none.
std::string mpi_version();

}  // namespace tolk
