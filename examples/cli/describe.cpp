// What several commands say about a graph and its labels.

#include <algorithm>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "job.hpp"

namespace cli {
namespace {

constexpr Index most_rows = 12;

std::string right_aligned(const std::string& text, Index width) {
  return std::string(std::max<Index>(width - std::ssize(text), 1), ' ') + text;
}

/// The names of each cluster's few nodes of highest degree, or for points its first few.
std::vector<std::string> leading_members(const Job& job, Index k) {
  constexpr std::size_t shown = 3;
  const auto degrees = job.request.points ? std::vector<double>() : relative_degrees(job.graph);
  const auto heavier = [&](Index a, Index b) {
    return !degrees.empty() && degrees[a] > degrees[b];
  };
  std::vector<std::vector<Index>> leaders(k);
  for (Index node = 0; node < job.labels.size(); ++node) {
    std::vector<Index>& best = leaders[job.labels[node]];
    if (best.size() == shown && !heavier(node, best.back())) continue;
    best.insert(std::upper_bound(best.begin(), best.end(), node, heavier), node);
    if (best.size() > shown) best.pop_back();
  }
  std::vector<std::string> lists(k);
  for (Index c = 0; c < k; ++c) {
    for (const Index node : leaders[c])
      lists[c] += (lists[c].empty() ? "   " : ", ") + job.names[node].substr(0, 64);
  }
  return lists;
}

void tabulate(Job& job, const cheeger::Scores& scores, std::string_view noun) {
  const Index k = std::ssize(scores.sizes);
  std::vector<Index> order(k);
  std::iota(order.begin(), order.end(), 0);
  if (k > most_rows) {
    std::stable_sort(order.begin(), order.end(),
                     [&](Index a, Index b) { return scores.sizes[a] > scores.sizes[b]; });
    order.resize(most_rows - 2);
  }
  const bool named = !job.names.numbered();
  const auto members = named ? leading_members(job, k) : std::vector<std::string>(k);
  job.say(right_aligned(std::string(noun), 10),
          right_aligned(job.request.points ? "points" : "nodes", 11), "  conductance",
          !named               ? ""
          : job.request.points ? "   among them"
                               : "   best connected");
  Index listed = 0;
  for (const Index c : order) {
    const std::string name =
        job.cluster_names.empty() ? message(c) : printable(job.cluster_names[c], 20);
    job.say(right_aligned(name, 10), right_aligned(grouped(scores.sizes[c]), 11),
            right_aligned(rounded(scores.conductances[c]), 13), printable(members[c], 60));
    listed += scores.sizes[c];
  }
  if (k > most_rows) {
    job.say("  and ", grouped(k - std::ssize(order)), " more, with ",
            counted(job.labels.size() - listed, "node"));
  }
}

}  // namespace

void describe_components(Job& job) {
  const cheeger::Components parts = cheeger::connected_components(job.graph, job.request.run);
  std::vector<Index> sizes(parts.count);
  for (const int label : parts.labels) ++sizes[label];
  const Index largest = sizes.empty() ? 0 : *std::max_element(sizes.begin(), sizes.end());
  const Index isolated = std::count(sizes.begin(), sizes.end(), 1);
  job.report.update(
      {{"components", parts.count}, {"largest_component", largest}, {"isolated", isolated}});
  if (parts.count > 1) {
    job.say("The graph falls into ", counted(parts.count, "component"), "; the largest has ",
            counted(largest, "node"),
            isolated > 0 ? ", and " + grouped(isolated) +
                               (isolated == 1 ? " is a node" : " are nodes") + " without edges."
                         : ".");
  }
}

void describe_clusters(Job& job, cheeger::Labels labels, const cheeger::Scores& scores,
                       std::string_view noun) {
  job.labels = std::move(labels);
  const Index k = std::ssize(scores.sizes);
  job.title += ": " + counted(k, noun);
  job.report.update({{"k", k},
                     {"sizes", scores.sizes},
                     {"conductances", json_list(scores.conductances)},
                     {"conductance", k > 0 ? scores.conductances.maxCoeff() : 0},
                     {"edge_cut", scores.edge_cut},
                     {"normalized_cut", scores.normalized_cut},
                     {"modularity", scores.modularity}});
  if (k == 2) {
    job.report["sparsity"] =
        scores.edge_cut / static_cast<double>(std::min(scores.sizes[0], scores.sizes[1]));
  }
  if (k < 2) return;
  job.say("");
  tabulate(job, scores, noun);
  job.say("");
}

void describe_eigenvalues(Job& job, const Eigen::VectorXd& values, const Eigen::VectorXd& residuals,
                          bool converged) {
  job.eigenvalues = values;
  job.residuals = residuals;
  job.converged = converged;
  job.report.update({{"eigenvalues", json_list(values)},
                     {"residuals", json_list(residuals)},
                     {"converged", converged}});
}

}  // namespace cli
