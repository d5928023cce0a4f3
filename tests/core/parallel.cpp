#include <atomic>
#include <new>

#include <cheeger/detail/core/memory.hpp>
#include <cheeger/detail/core/parallel.hpp>

#include "catch.hpp"

namespace {

using namespace cheeger;
using namespace cheeger::detail;

TEST_CASE("The parallel loop visits each item once, and sums in one order") {
  std::vector<double> sums;
  for (const int threads : {1, 2, 5}) {
    const Context context({.threads = threads});
    std::vector<int> visits(10007);
    parallel_for(context, 10007, 100, [&](Index i) { ++visits[i]; });
    CHECK(visits == std::vector<int>(10007, 1));
    sums.push_back(
        parallel_sum(context, 10007, 13, 0.0, [](Chunk c) { return 1 / (0.1 + double(c.end)); }));
  }
  CHECK(sums == std::vector<double>(3, sums[0]));
}

TEST_CASE("A parallel loop may run within another of the same context") {
  const Context context({.threads = 3});
  std::atomic<int> visits = 0;
  parallel_for(context, 20, 1,
               [&](Index) { parallel_for(context, 50, 1, [&](Index) { ++visits; }); });
  CHECK(visits == 1000);
}

TEST_CASE("The earliest exception of a parallel loop reaches the caller") {
  const Context context({.threads = GENERATE(1, 5)});
  CHECK_THROWS_WITH(parallel_for(context, 1000, 1, [](Index i) { require(i < 40, "item ", i); }),
                    "item 40");
  CHECK_THROWS_AS(parallel_for(context, 1000, 1, [](Index) { throw std::bad_alloc(); }),
                  std::bad_alloc);
}

TEST_CASE("Cancellation stops a parallel loop between chunks") {
  std::atomic<bool> cancel = false;
  std::atomic<int> visited = 0;
  const Context context({.threads = 2, .cancel = &cancel});
  CHECK_THROWS_AS(parallel_for(context, 100000, 10, [&](Index) { cancel = ++visited > 0; }),
                  Cancelled);
  CHECK(visited <= 20);
}

TEST_CASE("Bad thread counts and impossible allocations are refused") {
  CHECK_THROWS_WITH(Context({.threads = -1}), mentions("threads"));
  CHECK_THROWS_AS(require_memory(1e17, "a test"), LimitError);
}

}  // namespace
