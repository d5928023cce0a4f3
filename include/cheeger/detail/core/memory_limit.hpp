#pragma once

#include <algorithm>
#include <cmath>
#include <fstream>
#include <limits>
#include <string>
#include <string_view>

#if __has_include(<sys/resource.h>)
#include <sys/resource.h>
#include <unistd.h>
#endif

#include <cheeger/detail/core/errors.hpp>

namespace cheeger::detail {

/// The least memory limit of this process's control group and of those above it, which is how Linux
/// limits a container. Tests give their own `root` of the file system.
inline double control_group_limit(const std::string& root = "") {
  double least = std::numeric_limits<double>::max();
  std::ifstream groups(root + "/proc/self/cgroup");
  // Each line is number:controllers:path. Version 2 has one hierarchy, and names no controller.
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    if (!controllers.empty() && controllers != "memory") continue;
    const char* const name = controllers.empty() ? "/memory.max" : "/memory.limit_in_bytes";
    for (path += '/'; path.starts_with('/');) {
      path.resize(path.rfind('/'));
      std::ifstream file(message(root, "/sys/fs/cgroup/", controllers, path, name));
      if (double bytes = 0; file >> bytes) least = std::min(least, bytes);
    }
  }
  return least;
}

/// The bytes that this process may use: the least of the machine's memory, its container's limit
/// and its address-space cap.
inline double memory_limit() {
  double limit = control_group_limit();
#if __has_include(<sys/resource.h>)
  limit = std::min(limit, static_cast<double>(sysconf(_SC_PHYS_PAGES)) *
                              static_cast<double>(sysconf(_SC_PAGESIZE)));
  rlimit cap{};
  if (getrlimit(RLIMIT_AS, &cap) == 0) limit = std::min(limit, static_cast<double>(cap.rlim_cur));
#endif
  return limit;
}

/// Refuses a job up front, where the system would grant its memory and kill the process later.
inline void require_memory(double bytes, std::string_view job) {
  constexpr double megabyte = 1e6;
  constexpr double worth_asking = 32 * megabyte;  // The limits are read from several files.
  if (bytes < worth_asking) return;
  const double limit = memory_limit();
  require<LimitError>(bytes <= limit, job, " needs about ", std::llround(bytes / megabyte),
                      " MB of memory, and this process may use ", std::llround(limit / megabyte),
                      " MB");
}

}  // namespace cheeger::detail
