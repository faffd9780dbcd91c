#include "store/fork.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <memory>
#include <utility>

#include "store/archive.h"

namespace mobmind::store {

namespace {

// Ticks come before checkpoints.
constexpr int kChildNiceness = 10;
constexpr unsigned kLongestChildSeconds = 600;

[[noreturn]] void run_child(const std::function<std::string()>& compute, pid_t parent, int output) {
  // A child that kept the server's sockets and locks would hold up clients and the next server.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent || dup2(output, 0) != 0) _exit(1);
  closefrom(1);
  setpriority(PRIO_PROCESS, 0, std::max(getpriority(PRIO_PROCESS, 0), kChildNiceness));
  alarm(kLongestChildSeconds);
  try {
    const std::string result = compute();
    for (std::string_view rest = result; !rest.empty();) {
      const ssize_t written = write(0, rest.data(), rest.size());
      if (written <= 0) _exit(1);
      rest.remove_prefix(static_cast<std::size_t>(written));
    }
  } catch (const std::exception&) {
    _exit(1);
  }
  _exit(0);
}

struct Child {
  ~Child() {
    if (id > 0 && kill(id, SIGKILL) == 0) waitpid(id, nullptr, 0);
    if (output >= 0) close(output);
  }

  std::string await() {
    int status = -1;
    waitpid(std::exchange(id, -1), &status, 0);
    if (status != 0)
      throw ArchiveError(Fault::later,
                         "the process that made it has died, perhaps for want of memory");
    std::string result(static_cast<std::size_t>(lseek(output, 0, SEEK_END)), '\0');
    for (std::size_t done = 0; done < result.size();) {
      const ssize_t got =
          pread(output, &result[done], result.size() - done, static_cast<off_t>(done));
      if (got <= 0) throw ArchiveError(Fault::later, "what its process made cannot be read");
      done += static_cast<std::size_t>(got);
    }
    return result;
  }

  // The result goes to a file in memory, so that the child need not wait for its reader.
  const int output = memfd_create("checkpoint", MFD_CLOEXEC);
  pid_t id = -1;
};

}  // namespace

std::function<std::string()> compute_in_child(const std::function<std::string()>& compute) {
  const auto child = std::make_shared<Child>();
  const pid_t parent = getpid();
  if (child->output >= 0) child->id = fork();
  if (child->id == 0) run_child(compute, parent, child->output);
  if (child->id < 0) return {};
  return [child] { return child->await(); };
}

}  // namespace mobmind::store
