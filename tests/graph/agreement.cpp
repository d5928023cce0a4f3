#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include <cheeger/detail/core/random.hpp>
#include <cheeger/detail/graph/agreement.hpp>

#include "catch.hpp"

namespace {
using namespace cheeger;

Labels drawn_labels(Index count, Index groups, std::uint64_t seed) {
  detail::Random random(seed);
  Labels labels(count);
  for (int& label : labels) label = static_cast<int>(random.below(groups)) * 1000 - 5;
  return labels;
}

double counted_information(const Labels& a, const Labels& b) {
  double sum = 0;
  for (Index i = 0; i < a.size(); ++i) {
    const auto in_a = a.array() == a[i];
    const auto in_b = b.array() == b[i];
    sum += std::log(static_cast<double>((in_a && in_b).count() * a.size()) /
                    static_cast<double>(in_a.count() * in_b.count()));
  }
  return sum / static_cast<double>(a.size());
}

double counted_pairs(const Labels& a, const Labels& b) {
  double pairs = 0;
  for (Index i = 0; i < a.size(); ++i) {
    for (Index j = 0; j < i; ++j) pairs += a[i] == a[j] && b[i] == b[j] ? 1 : 0;
  }
  return pairs;
}

/// (score − its mean over every order of b) / (the mean of each labelling's own score − that mean)
template <class Score>
double adjusted_by_enumeration(const Labels& a, const Labels& b, const Score& score) {
  Labels shuffled = b;
  std::sort(shuffled.begin(), shuffled.end());
  double sum = 0;
  double orders = 0;
  do {
    sum += score(a, shuffled);
    orders += 1;
  } while (std::next_permutation(shuffled.begin(), shuffled.end()));
  return (score(a, b) - sum / orders) / ((score(a, a) + score(b, b)) / 2 - sum / orders);
}

}  // namespace

TEST_CASE("agreement scores match their definitions") {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const Labels a = drawn_labels(8, 2 + static_cast<Index>(seed % 4), seed);
    const Labels b = drawn_labels(8, 3, seed + 100);
    CHECK(adjusted_rand_index(a, b) ==
          Approx(adjusted_by_enumeration(a, b, counted_pairs)).margin(1e-10));
    CHECK(adjusted_mutual_information(a, b) ==
          Approx(adjusted_by_enumeration(a, b, counted_information)).margin(1e-10));
  }
}

TEST_CASE("agreement is 1 for the same partition and near 0 for unrelated ones") {
  const Labels one = Labels::Zero(50);
  const Labels singles = Labels::LinSpaced(50, 0, 49);
  const Labels some = drawn_labels(50, 4, 1);
  const Labels many = drawn_labels(200000, 2000, 2);
  const Labels others = drawn_labels(200000, 300, 3);
  for (const auto score : {adjusted_rand_index, adjusted_mutual_information}) {
    for (const Labels& labels : {one, singles, some, Labels()}) CHECK(score(labels, -labels) == 1);
    CHECK(score(one, some) == Approx(0).margin(1e-12));
    CHECK(score(singles, some) == Approx(0).margin(1e-12));
    CHECK(score(many, others) == Approx(0).margin(1e-3));
    CHECK_THROWS_WITH(score(one, many), mentions("50 and 200000"));
  }
}
