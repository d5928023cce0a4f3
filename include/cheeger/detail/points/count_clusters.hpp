#pragma once

// How many clusters a neighbour graph holds. Unlike a network it always has a shape, so low
// eigenvalues alone mean nothing, and a small component is as real a group as a large one.

#include <algorithm>
#include <cmath>
#include <tuple>
#include <vector>

#include <cheeger/detail/cluster/spectral_clustering.hpp>

namespace cheeger::detail {

/// The evidence for each k in one component. The last clear jump wins: those before it only show
/// which clusters are closer together than others.
inline Structure find_jumps(const Eigen::VectorXd& values, Index nodes, Index most) {
  constexpr double clear = 1;
  Structure structure{{clear}};
  std::vector<double>& evidence = structure.evidence;
  for (Index k = 2; k <= most; ++k) {
    constexpr double rounding = 1e-12;
    // Clusters as slow to mix as a path are thin curves, in which chance alone leaves weak links.
    const double size = static_cast<double>(nodes) / static_cast<double>(k);
    const bool thin = values[k] < std::min(0.1, 40 / (size * size));
    const double jump = jump_after(k, values[k - 1], values[k], 0, rounding) - (thin ? 2.5 : 0);
    if (jump > clear) {
      for (double& earlier : evidence) earlier = std::min(earlier, std::max(clear, jump - 1));
    }
    evidence.push_back(jump);
  }
  return structure;
}

/// The points that each of many clusters must have.
inline constexpr Index least_of_many_clusters = 30;

/// The clear clusters in some of a graph's components, each judged on its own.
class ClearClusters {
 public:
  ClearClusters(const Context& context, const Graph& graph, std::vector<Index> counted,
                KRange range)
      : graph_(graph),
        components_(context, graph.csr(), Numbering::kept),
        counted_(std::move(counted)) {
    // Each other component takes a cluster; one more than is left shows a range that is too short.
    const Index room = std::max<Index>(1, range.max - std::ssize(counted_) + 2);
    for (const Index component : counted_) {
      constexpr Index least_size = 4;
      const Index own = std::clamp<Index>(components_.size(component) / least_size, 1, room);
      Csr storage;
      const Csr& part = components_.graph(context, component, storage);
      if (part.nodes() == 1) {
        pairs_.emplace_back(0, 0);
        structures_.push_back(find_jumps({}, 1, 1));
        continue;
      }
      const auto search = [&](Index up_to) {
        return lowest_pairs(context, {part, part.degrees}, {.count = up_to + 1, .tolerance = 0.03});
      };
      Index searched = std::min(own, first_search(range));
      LowestPairs modes = search(searched);
      // The costly search is for many clusters of some size, which the first one cannot see.
      const Index many = std::min(own, part.nodes() / least_of_many_clusters);
      if (many > searched && find_jumps(modes.values, part.nodes(), searched).best() == 1) {
        modes = search(searched = many);
      }
      for (Index j = 0; j <= searched; ++j)
        pairs_.emplace_back(modes.values[j], modes.residuals[j]);
      converged_ = converged_ && modes.converged;
      structures_.push_back(find_jumps(modes.values, part.nodes(), searched));
    }
    std::sort(pairs_.begin(), pairs_.end());
  }

  [[nodiscard]] int count() const {
    Index total = 0;
    for (const Structure& structure : structures_) total += structure.best();
    return static_cast<int>(total);
  }

  [[nodiscard]] std::vector<Candidate> candidates(KRange range) const {
    return rank_candidates(structures_, range);
  }

  /// Has no scores yet, and labels the nodes of other components −1.
  [[nodiscard]] Clustering cluster(const Context& context, const ClusteringOptions& options) const {
    Clustering result;
    result.labels.setConstant(graph_.nodes(), -1);
    result.converged = converged_;
    if (options.keep_embedding) result.embedding.setZero(graph_.nodes(), count());
    double unstable = 0;
    for (std::size_t c = 0; c < counted_.size(); ++c) {
      const auto share = static_cast<int>(structures_[c].best());
      const Clustering part = split(context, counted_[c], share, options);
      for (Index i = 0; i < part.labels.size(); ++i) {
        const Index node = components_.node(counted_[c], i);
        result.labels[node] = result.k + part.labels[i];
        if (options.keep_embedding)
          result.embedding.row(node).segment(result.k, share) = part.embedding.row(i);
      }
      result.k += share;
      result.converged = result.converged && part.converged;
      unstable += (1 - part.stability.value_or(1)) * static_cast<double>(part.labels.size());
    }
    if (options.stability_trials > 0)
      result.stability = 1 - unstable / static_cast<double>(graph_.nodes());
    describe_spectrum(result);
    return result;
  }

 private:
  [[nodiscard]] Clustering split(const Context& context, Index component, int k,
                                 const ClusteringOptions& options) const {
    if (k == 1) {
      Clustering whole;
      whole.labels.setZero(components_.size(component));
      whole.embedding.setOnes(whole.labels.size(), 1);
      return whole;
    }
    if (components_.count() == 1) return spectral_clustering(graph_, k, options);
    Csr storage;
    components_.graph(context, component, storage);
    return spectral_clustering(Graph(context, {std::move(storage)}), k, options);
  }

  void describe_spectrum(Clustering& result) const {
    const Index known = counted_.size() == 1 ? std::ssize(pairs_)
                                             : std::min<Index>(result.k + 1, std::ssize(pairs_));
    result.eigenvalues.resize(known);
    result.residuals.resize(known);
    for (Index j = 0; j < known; ++j)
      std::tie(result.eigenvalues[j], result.residuals[j]) = pairs_[j];
    if (known > result.k)
      result.eigengap = result.eigenvalues[result.k] - result.eigenvalues[result.k - 1];
  }

  const Graph& graph_;
  ComponentGraphs components_;
  std::vector<Index> counted_;
  std::vector<Structure> structures_;
  std::vector<std::pair<double, double>> pairs_;  ///< Eigenvalues and residuals, lowest first.
  bool converged_ = true;
};

}  // namespace cheeger::detail
