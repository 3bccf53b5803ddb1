#include "harness/rank_share.hpp"

#include <fmt/core.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <tuple>

#include "base/cluster/launcher.hpp"
#include "runtime/cuda/cuda.hpp"
#include "runtime/opencl/opencl.hpp"
#include "treadle/device.hpp"

namespace treadle::harness {
namespace {

std::vector<int> cores_of(pid_t process) {
  cpu_set_t set;
  CPU_ZERO(&set);
  sched_getaffinity(process, sizeof set, &set);
  std::vector<int> cores;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &set)) cores.push_back(core);
  }
  return cores;
}

/// Those that `mpirun` or its daemon may use. It gives each rank a process group, which a script
/// around the command may lead.
std::vector<int> cores_of_job() {
  std::ifstream status(fmt::format("/proc/{}/status", getpgrp()));
  pid_t launcher = getppid();
  for (std::string word; status >> word;) {
    if (word == "PPid:") status >> launcher;
  }
  const std::vector<int> cores = cores_of(launcher);
  return cores.empty() ? cores_of(0) : cores;
}

/// The threads of one core, and the cores of one socket, sort together.
std::tuple<int, int, int> position_of(int core) {
  const auto read = [&](const char* name) {
    int number = 0;
    std::ifstream(fmt::format("/sys/devices/system/cpu/cpu{}/topology/{}", core, name)) >> number;
    return number;
  };
  return {read("physical_package_id"), read("core_id"), core};
}

bool has_chosen_binding() {
  return std::ranges::any_of(
      std::initializer_list<const char*>{"hwloc_base_binding_policy", "rmaps_base_mapping_policy",
                                         "rmaps_base_cpus_per_proc", "hwloc_base_cpu_list",
                                         "hwloc_base_cpu_set", "orte_rankfile"},
      [](const char* name) { return std::getenv(fmt::format("OMPI_MCA_{}", name).c_str()); });
}

std::string gpu_in_turn(std::vector<runtime::Offer> (*offers)(), const std::string& otherwise) {
  std::vector<runtime::Offer> all;
  try {
    all = offers();
  } catch (const Error&) {
    return otherwise;  // Opening it gives the reason.
  }
  std::erase_if(all, [](const runtime::Offer& offer) { return !offer.is_available; });
  if (std::ranges::any_of(all, &runtime::Offer::is_gpu))
    std::erase_if(all, [](const runtime::Offer& offer) { return !offer.is_gpu; });
  return all.empty() ? otherwise : all[cluster::seat().local_rank % all.size()].name;
}

}  // namespace

void take_cores(int part, int parts, char** words) {
  if (has_chosen_binding()) return;
  std::vector<std::tuple<int, int, int>> positions;
  for (const int core : cores_of_job()) positions.push_back(position_of(core));
  std::ranges::sort(positions);
  const auto count = static_cast<int>(positions.size());
  if (count < parts) return;
  cpu_set_t set;
  CPU_ZERO(&set);
  for (int i = count * part / parts; i < count * (part + 1) / parts; ++i)
    CPU_SET(std::get<2>(positions[i]), &set);
  const std::size_t before = cores_of(0).size();
  sched_setaffinity(0, sizeof set, &set);
  // OpenMP counted the cores as it was loaded, and would let any more threads sleep between loops.
  // Started by the link itself, the process would be listed as `exe`.
  if (cores_of(0).size() > before)
    execv(std::filesystem::read_symlink("/proc/self/exe").c_str(), words);
}

int threads_of_rank() {
  if (!cluster::is_launched()) return 0;
  const auto ranks = static_cast<std::size_t>(cluster::seat().local_size);
  const std::size_t cores = cores_of_job().size();
  if (cores_of(0).size() <= (cores + ranks - 1) / ranks) return 0;
  return static_cast<int>(std::max<std::size_t>(cores / ranks, 1));
}

std::string device_of_rank(const std::string& name) {
  if (cluster::seat().local_size == 1) return name;
  if (const std::size_t plus = name.find('+'); plus != std::string::npos)
    return device_of_rank(name.substr(0, plus)) + '+' + device_of_rank(name.substr(plus + 1));
  if (name == "cuda") return gpu_in_turn(runtime::cuda::offers, name);
  if (name == "opencl") return gpu_in_turn(runtime::opencl::offers, name);
  if (name != "auto") return name;
  std::string chosen = gpu_in_turn(runtime::cuda::offers, name);
  const bool is_opencl = chosen == name && Device::open(name, 1).name().starts_with("opencl");
  return is_opencl ? device_of_rank("opencl") : chosen;
}

}  // namespace treadle::harness
