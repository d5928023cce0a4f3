// cluster, for a graph or for points.

#include <algorithm>
#include <cmath>
#include <utility>

#include <cheeger/points.hpp>

#include "job.hpp"

namespace cli {
namespace {

using cheeger::Clustering;

cheeger::KRange range_of(const Request& request) {
  cheeger::KRange range;
  range.min = request.min_k.value_or(range.min);
  range.max = request.max_k.value_or(std::max(range.max, range.min + std::min(range.min, 1000)));
  return range;
}

cheeger::ClusteringOptions options_of(const Request& request) {
  return {.textbook = request.textbook,
          .refine = !request.no_refine,
          .rounding =
              request.rounding == "qr" ? cheeger::Rounding::pivoted_qr : cheeger::Rounding::kmeans,
          .regularization = request.regularization,
          .stability_trials = request.stability,
          .keep_embedding = !request.out.vectors.empty(),
          .run = request.run};
}

Clustering cluster_graph(Job& job) {
  const Request& request = job.request;
  describe_components(job);
  return request.k ? spectral_clustering(job.graph, *request.k, options_of(request))
                   : spectral_clustering(job.graph, range_of(request), options_of(request));
}

Clustering cluster_points(Job& job) {
  const Request& request = job.request;
  cheeger::PointOptions options{.clustering = options_of(request), .run = request.run};
  options.neighbours = request.neighbours.value_or(options.neighbours);
  if (request.metric == "cosine") options.metric = cheeger::Metric::cosine;
  cheeger::PointClustering result =
      request.k ? cheeger::cluster_points(job.points, *request.k, options)
                : cheeger::cluster_points(job.points, range_of(request), options);
  job.say("Joined each point to its nearest neighbours, in a graph of ",
          counted(result.edges, "edge"), ".");
  if (result.search == cheeger::Search::approximate) {
    job.say("The search was approximate, and found ", percent(result.recall),
            " of the true neighbours of a sample.");
  }
  if (result.distinct_points < job.points.rows()) {
    job.say("Merged ", counted(job.points.rows() - result.distinct_points, "repeated point"),
            "; equal points share a label.");
  }
  job.report.update({{"edges", result.edges},
                     {"components", result.components},
                     {"recall", result.recall},
                     {"distinct_points", result.distinct_points}});
  return std::move(static_cast<Clustering&>(result));
}

void explain_choice(Job& job, const Clustering& result) {
  if (job.request.k) return job.say("k = ", result.k, ", as asked.");
  const cheeger::KRange range = range_of(job.request);
  const Index most = std::min<Index>(range.max, job.names.size());
  std::string rival;
  if (result.candidates.size() > 1) {
    rival = result.ambiguous
                ? message(", but the choice is not clear; next comes k = ", result.candidates[1].k)
                : message("; no other k comes close");
  }
  job.say("k = ", result.k, " was chosen among ", range.min, " to ", most, rival, ".");
  if (result.k == range.max) job.say("That is the top of the range; --max-k raises it.");
  Json& candidates = job.report["candidates"] = Json::array();
  for (const cheeger::Candidate& candidate : result.candidates) {
    candidates.push_back({{"k", candidate.k}, {"score", candidate.score}});
  }
  job.report["ambiguous"] = result.ambiguous;
}

/// Whether λ_{k+1} stands off from λ_k by more than it would along a path, which has no clusters.
bool has_clear_gap(const Clustering& result) {
  if (result.eigenvalues.size() <= result.k) return false;
  const double below = result.eigenvalues[result.k - 1] - result.eigenvalues[0];
  const double along_path = std::pow(result.k / (result.k - 1.0), 2);
  return result.eigengap > 2 * along_path * below - below ||
         (result.eigengap > 0.08 && result.eigengap > 0.2 * below && below < 0.6);
}

std::pair<const char*, std::string> verdict_of(const Job& job, const Clustering& result) {
  if (result.k == 1 && result.ambiguous && result.candidates.size() > 1) {
    return {"none",
            message("No number of clusters stands out; try -k ", result.candidates[1].k, ".")};
  }
  if (result.k == 1) return {"none", "No clusters stand out; -k asks for some anyway."};
  if (result.edge_cut == 0) return {"separate", "No edge joins two clusters."};
  if (result.stability.value_or(1) < 0.7)
    return {"unstable", "Small changes to the edges give other clusters."};
  if (has_clear_gap(result) && result.conductances.maxCoeff() < 0.7)
    return {"clear", "A wide gap in the eigenvalues sets these clusters off."};
  if (result.modularity < 0.1 && result.conductances.maxCoeff() > 0.1)
    return {"weak", "The clusters hold little more weight than chance would give them."};
  if (share_within(job, result) > 0.9) {
    return {"good cuts",
            "Little joins the clusters, but no wide gap in the eigenvalues singles them out."};
  }
  return {"loose", "The clusters blend into each other, so take their borders as approximate."};
}

void give_verdict(Job& job, const Clustering& result) {
  if (result.k > 1) {
    job.say("The clusters keep ", percent(share_within(job, result)),
            " of the edge weight. Modularity is ", rounded(result.modularity),
            " and the normalized cut ", rounded(result.normalized_cut),
            result.lower_bound.value_or(0) > 0
                ? " (none can be below " + rounded(*result.lower_bound) + ")."
                : ".");
  }
  if (result.stability) {
    job.say("Stability is ", rounded(*result.stability), " over ",
            counted(job.request.stability, "trial"), " with perturbed edges (1 is no change).");
    job.report["stability"] = *result.stability;
  }
  if (job.request.k == 1) return;
  const auto [verdict, reason] = verdict_of(job, result);
  job.say("Verdict: ", result.k > 1 ? message(verdict, ". ") : "", reason);
  job.report["verdict"] = verdict;
}

}  // namespace

void run_cluster(Job& job) {
  const Clustering result = job.request.points ? cluster_points(job) : cluster_graph(job);
  if (result.crumbs > 0) {
    job.say(counted(result.crumbs, "small component"), " got no cluster of ",
            result.crumbs == 1 ? "its" : "their", " own.");
  }
  describe_clusters(job, result.labels, result);
  describe_eigenvalues(job, result.eigenvalues, result.residuals, result.converged);
  job.report.update({{"eigengap", result.eigengap},
                     {"regularization", result.regularization},
                     {"tempered", result.tempered},
                     {"crumbs", result.crumbs}});
  if (result.lower_bound) job.report["lower_bound"] = *result.lower_bound;
  job.gap_after = result.k;
  job.vectors = result.embedding.cast<double>();
  explain_choice(job, result);
  give_verdict(job, result);
}

}  // namespace cli
