// What a call leaves behind in the program that makes it.

#include <atomic>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cheeger/detail/core/memory.hpp>
#include <cheeger/detail/core/parallel.hpp>

#include "catch.hpp"

namespace {

using namespace cheeger;

/// Runs a loop of two chunks that wait for each other, and says whether two threads took them.
bool loop_uses_two_threads(std::chrono::milliseconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  std::atomic<int> started = 0;
  const auto workers =
      parallel_map(detail::Context({.threads = 2}), 2, 1, [&](detail::Chunk chunk) {
        for (++started; started < 2 && std::chrono::steady_clock::now() < deadline;)
          std::this_thread::yield();
        return chunk.worker;
      });
  return workers[0] != workers[1];
}

constexpr std::chrono::seconds long_wait{20};

template <class Check>
bool holds_in_forked_child(const Check& check) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(2 * long_wait.count());
    _exit(check() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

TEST_CASE("A forked child has threads of its own") {
  REQUIRE(loop_uses_two_threads(long_wait));
  CHECK(holds_in_forked_child([] { return loop_uses_two_threads(long_wait); }));
}

#ifdef __GLIBC__
TEST_CASE("A call finishes where no thread can start") {
  CHECK(holds_in_forked_child([] {
    pthread_attr_t impossible;
    pthread_attr_init(&impossible);
    pthread_attr_setstacksize(&impossible, std::size_t{1} << 60);
    pthread_setattr_default_np(&impossible);
    return !loop_uses_two_threads(std::chrono::milliseconds(1));
  }));
}
#endif

TEST_CASE("The threads of a call end with it") {
  static std::atomic<int> alive = 0;
  struct Witness {
    Witness() { ++alive; }
    ~Witness() { --alive; }
  };
  std::atomic<int> started = 0;
  parallel_chunks(detail::Context({.threads = 3}), 3, 1, [&](detail::Chunk chunk) {
    if (chunk.worker > 0) thread_local const Witness witness;
    for (++started; started < 3;) std::this_thread::yield();
  });
  CHECK(alive == 0);
}

TEST_CASE("A buffer leaves no request for huge pages on the heap") {
  const auto requests = [] {
    int count = 0;
    std::ifstream maps("/proc/self/smaps");
    for (std::string word; maps >> word;) count += static_cast<int>(word == "hg");
    return count;
  };
  const int before = requests();
  // malloc takes the later ones from the heap, once it has seen their size.
  for (int i = 0; i < 3; ++i) CHECK(detail::Buffer<double>(500'000 >> i, 1).back() == 1);
  CHECK(requests() == before);
}

TEST_CASE("A container's memory limit is the least on the way up from its control group") {
  const auto root =
      std::filesystem::temp_directory_path() / detail::message("cheeger-groups-", getpid());
  const auto write = [&](const std::string& path, const std::string& text) {
    create_directories((root / path).parent_path());
    std::ofstream(root / path) << text;
  };
  CHECK(detail::control_group_limit(root) > 1e30);
  write("proc/self/cgroup", "0::/pods/one\n");
  write("sys/fs/cgroup/pods/one/memory.max", "max\n");
  CHECK(detail::control_group_limit(root) > 1e30);
  write("sys/fs/cgroup/pods/memory.max", "536870912\n");
  CHECK(detail::control_group_limit(root) == 536870912);
  // Under version 1, a container sees its own group at the top, and the host's path to it.
  write("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/docker/abc\n");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "268435456\n");
  CHECK(detail::control_group_limit(root) == 268435456);
  remove_all(root);
}

}  // namespace
