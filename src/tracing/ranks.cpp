#include "tracing/ranks.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <thread>

#include "base/files.hpp"
#include "base/scratch_folder.hpp"
#include "treadle/error.hpp"

namespace treadle::tracing {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr auto patience_after_failure = 2s;
/// For a rank to start, as it may be a program that is not profiled.
constexpr auto patience_for_absent = 5s;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string folder_of_job(tracer::Rank rank) {
  const std::string local_ranks =
      variable("OMPI_COMM_WORLD_LOCAL_SIZE") + variable("MPI_LOCALNRANKS");
  const bool is_one_machine = local_ranks == std::to_string(rank.count);
  std::string job = variable("PMIX_NAMESPACE") + variable("OMPI_MCA_orte_precondition_transports");
  if (job.empty() && !is_one_machine) {
    throw Error(
        "this launcher does not name its job, so its ranks cannot find each other: "
        "put `treadle profile --` before the launcher");
  }
  if (job.empty()) job = std::to_string(getppid());
  return fmt::format("{}/.treadle-ranks-{}-{:x}",
                     is_one_machine ? temporary_folder() : fs::current_path().native(), getuid(),
                     std::hash<std::string>()(job));
}

}  // namespace

Meeting::Meeting(tracer::Rank rank) : rank_(rank), folder_(folder_of_job(rank)) {
  struct stat status {};
  if ((mkdir(folder_.c_str(), S_IRWXU) == 0 || errno == EEXIST) &&
      lstat(folder_.c_str(), &status) == 0) {
    if (!S_ISDIR(status.st_mode) || status.st_uid != getuid())
      throw Error(fmt::format("{} is not this user's folder: remove it", folder_));
    lock_ = open((folder_ + "/lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  }
  if (lock_ < 0)
    throw Error(fmt::format("cannot make {} for the ranks: {}", folder_, std::strerror(errno)));
  write_file(mark("started", rank.number), "");
}

Meeting::~Meeting() {
  std::error_code ignored;
  if (is_chosen_) fs::remove_all(folder_, ignored);  // Its lock lasts to the end of the process.
}

std::string Meeting::mark(const char* event, int rank) const {
  return fmt::format("{}/{}-{}", folder_, event, rank);
}

void Meeting::wait_for_others(bool has_failed) const {
  const auto begin = std::chrono::steady_clock::now();
  for (int other = 0; other < rank_.count; ++other) {
    while (!fs::exists(mark("ended", other))) {
      const auto waited = std::chrono::steady_clock::now() - begin;
      if (lseek(lock_, 0, SEEK_END) > 0 || (has_failed && waited > patience_after_failure)) return;
      if (waited > patience_for_absent && !fs::exists(mark("started", other))) break;
      std::this_thread::sleep_for(10ms);
    }
  }
}

bool Meeting::is_chosen_to_report(bool has_failed) {
  // When a job is aborted, `mpirun` sends this a second before it kills: time enough to report.
  std::signal(SIGTERM, SIG_IGN);
  // This fails only when a rank has reported already.
  close(creat(mark("ended", rank_.number).c_str(), S_IRUSR | S_IWUSR));
  wait_for_others(has_failed);
  if (flock(lock_, LOCK_EX) != 0)
    throw Error(fmt::format("cannot lock {}/lock: {}", folder_, std::strerror(errno)));
  is_chosen_ = lseek(lock_, 0, SEEK_END) == 0;
  if (is_chosen_ && write(lock_, "\n", 1) != 1)
    throw Error(fmt::format("cannot write {}/lock: {}", folder_, std::strerror(errno)));
  if (!is_chosen_) close(lock_);
  return is_chosen_;
}

}  // namespace treadle::tracing
