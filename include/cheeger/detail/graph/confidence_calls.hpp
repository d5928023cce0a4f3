#pragma once

// Confidence from short random walks.

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include <cheeger/confidence.hpp>
#include <cheeger/detail/graph/labels.hpp>

namespace cheeger {
namespace detail {

/// Longer walks forget where they started.
inline constexpr int confidence_steps = 4;

struct Pull {
  int cluster = no_cluster;
  float strength = 0;
};

/// A node passes on only its strongest pulls, so the cost does not grow with the clusters.
using StrongestPulls = std::array<Pull, 4>;

/// Sums of pulls by cluster.
class PullTally {
 public:
  explicit PullTally(Index clusters) : sums_(clusters, 0) {}

  void add(int cluster, double strength) {
    if (strength == 0) return;
    if (sums_[cluster] == 0) touched_.push_back(cluster);
    sums_[cluster] += strength;
  }

  double operator[](int cluster) const { return sums_[cluster]; }

  /// Strongest first. It empties the tally.
  StrongestPulls take_strongest() {
    StrongestPulls strongest;
    for (const int cluster : touched_) {
      Pull pull{cluster, static_cast<float>(std::exchange(sums_[cluster], 0))};
      for (Pull& held : strongest) {
        if (pull.strength > held.strength) std::swap(pull, held);
      }
    }
    touched_.clear();
    return strongest;
  }

 private:
  Buffer<double> sums_;
  Buffer<int> touched_;
};

/// 1 / √volume for each cluster, on a scale that a float holds.
inline Buffer<double> pulls_of_visits(const Csr& graph, const Labels& clusters, int count) {
  constexpr double least_share = 1e-60;
  Buffer<double> pulls(count, 0);
  for (Index node = 0; node < graph.nodes(); ++node) pulls[clusters[node]] += graph.degrees[node];
  const double total = graph.volume();
  for (double& pull : pulls)
    pull = pull > 0 ? 1 / std::sqrt(std::max(pull / total, least_share)) : 0;
  return pulls;
}

}  // namespace detail

CHEEGER_API Confidence label_confidence(const GraphRef& adjacency, const Labels& labels,
                                        const RunControl& run) {
  using namespace detail;
  const Context context(run);
  const Csr& graph = adjacency.graph(run).csr();
  const Index n = graph.nodes();
  require(labels.size() == n, "there are ", labels.size(), " labels for ", n, " nodes");
  Labels clusters = labels;
  Labels label_of(number_by_first_appearance(clusters));
  for (Index node = 0; node < n; ++node) label_of[clusters[node]] = labels[node];
  const Buffer<double> visit = pulls_of_visits(graph, clusters, static_cast<int>(label_of.size()));

  Confidence result{Eigen::VectorXd(n), Labels(n)};
  std::vector<PullTally> tallies(context.threads, PullTally(label_of.size()));
  std::vector<StrongestPulls> before(n);
  std::vector<StrongestPulls> after(n);
  for (int step = 1; step <= confidence_steps; ++step) {
    parallel_chunks(context, n, graph.grain(), [&](Chunk chunk) {
      PullTally& tally = tallies[chunk.worker];
      for (Index node = chunk.begin; node < chunk.end; ++node) {
        graph.for_each_neighbour(node, [&](Node other, double weight) {
          const double chance = weight / graph.degrees[node];
          tally.add(clusters[other], chance * visit[clusters[other]]);
          for (const Pull& pull : before[other]) tally.add(pull.cluster, chance * pull.strength);
        });
        const double own = tally[clusters[node]];
        after[node] = tally.take_strongest();
        if (step < confidence_steps) continue;
        const Pull rival = after[node][after[node][0].cluster == clusters[node] ? 1 : 0];
        const double share = own > 0 ? own / (own + rival.strength) : 0;
        const auto votes = static_cast<double>(graph.row_size(node));
        result.confidence[node] = (votes * share + 0.5) / (votes + 1);
        result.runner_up[node] = rival.cluster == no_cluster ? no_cluster : label_of[rival.cluster];
      }
    });
    before.swap(after);
  }
  return result;
}

}  // namespace cheeger
