#pragma once

// How the components of a graph share k clusters.

#include <algorithm>
#include <numeric>
#include <optional>
#include <vector>

#include <cheeger/detail/petsc/components.hpp>
#include <cheeger/detail/petsc/connected_clusters.hpp>

namespace cheeger::detail::petsc {

inline constexpr int no_label = -1;

/// How many of the components, largest first, are not small; more if those leave k clusters no
/// room.
inline Index count_large(const std::vector<Component>& components, int k) {
  Index count = 0;
  for (Index nodes = 0; count < std::ssize(components); nodes += components[count++].size) {
    const auto size = static_cast<double>(components[count].size);
    if (size * small_ratio * k < static_cast<double>(nodes) + size && nodes >= 2 * Index{k}) break;
  }
  return count;
}

/// How many clusters each component gets. The large ones, which have `spectra`, get one each. Each
/// further one goes to the lowest unused eigenvalue, or to the next component if that is noise.
inline std::vector<int> share_clusters(const std::vector<Component>& components,
                                       const std::vector<RoughSpectrum>& spectra, int k) {
  std::vector<int> shares(spectra.size(), 1);
  for (Index given = std::ssize(spectra); given < k; ++given) {
    std::optional<std::size_t> best;
    const auto split = [&](std::size_t c) {
      return spectra[c].pairs.values[shares[c]] - spectra[c].pairs.values[0];
    };
    for (std::size_t c = 0; c < spectra.size(); ++c) {
      if (shares[c] < spectra[c].pairs.values.size() && (!best || split(c) < split(*best)))
        best = c;
    }
    const bool has_next = shares.size() < components.size() &&
                          static_cast<double>(components[shares.size()].size) >= usual_min_size;
    if (has_next && spectra[*best].pairs.values[shares[*best]] >= spectra[*best].noise) {
      shares.push_back(1);
    } else {
      ++shares[*best];
    }
  }
  return shares;
}

/// The components without labels fill up the smallest clusters, as water would.
inline void place_strays(const LocalGraph& graph, const AllComponents& components, Labels& labels,
                         int k) {
  std::vector<double> room(k);
  for (const int label : labels) {
    if (label != no_label) --room[label];
  }
  graph.ranks.reduce(room, MPI_SUM);
  // Laid end to end, the strays reach each cluster's stretch in turn.
  auto level = static_cast<double>(graph.nodes);
  double total = level + std::reduce(room.begin(), room.end());
  if (total == 0) return;
  double filled = 0;
  for (const Index c : decreasing_order(room))
    level = std::min(level, (total -= room[c]) / ++filled);
  for (double& own : room) own = std::max(0.0, own + level);
  std::partial_sum(room.begin(), room.end(), room.begin());

  std::vector<Component> strays = components.own();
  std::erase_if(strays, [&](Component c) { return labels[c.root - graph.first] != no_label; });
  Index nodes = 0;
  for (const Component stray : strays) nodes += stray.size;
  nodes = graph.ranks.sum_before(nodes);
  std::vector<int> chosen(graph.own);
  for (const Component stray : strays) {
    const double middle = static_cast<double>(nodes) + static_cast<double>(stray.size) / 2;
    chosen[stray.root - graph.first] =
        static_cast<int>(std::upper_bound(room.begin(), room.end() - 1, middle) - room.begin());
    nodes += stray.size;
  }
  chosen = values_at(graph, components.roots(), chosen);
  for (Index i = 0; i < graph.own; ++i) {
    if (labels[i] == no_label) labels[i] = chosen[i];
  }
}

inline cheeger::petsc::Clustering clusters_of(const LocalGraph& graph, int k,
                                              const cheeger::petsc::ClusteringOptions& options) {
  const AllComponents all(graph);
  const std::vector<Component> components = all.largest(k);
  const Index large = count_large(components, k);
  std::vector<RoughSpectrum> spectra;
  for (Index c = 0; large < k && c < large; ++c) {
    std::optional<LocalGraph> storage;
    const LocalGraph& part = all.graph(components[c], storage);
    spectra.emplace_back(part, k - large + 1,
                         options.regularization.value_or(first_regularization(part)), options.run);
  }
  const std::vector<int> shares =
      large == k ? std::vector(k, 1) : share_clusters(components, spectra, k);

  cheeger::petsc::Clustering result;
  result.labels.setConstant(graph.own, no_label);
  for (std::size_t c = 0; c < shares.size(); result.k += shares[c++]) {
    const std::vector<Node> members = all.members(components[c]);
    result.labels(members).setConstant(result.k);
    if (shares[c] == 1) continue;
    std::optional<LocalGraph> storage;
    const LocalGraph& part = all.graph(components[c], storage);
    result.labels(members) +=
        options.regularization ? spectra[c].labels(part, shares[c], options.run.seed)
                               : clusters_without_fringe(part, shares[c], spectra[c], options.run);
  }
  for (const RoughSpectrum& spectrum : spectra) {
    result.converged = result.converged && spectrum.pairs.converged;
    result.regularization = std::max(result.regularization, spectrum.share);
  }
  place_strays(graph, all, result.labels, k);
  number_over_all_ranks(graph, result.labels, k);
  static_cast<Scores&>(result) = scores_of(graph, result.labels, k);
  result.components = all.count();
  return result;
}

}  // namespace cheeger::detail::petsc
