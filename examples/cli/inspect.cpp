// info, spectrum and evaluate.

#include <algorithm>
#include <utility>

#include "job.hpp"

namespace cli {
namespace {

void describe_graph(Job& job) {
  if (job.request.points) join_points(job);
  describe_components(job);
}

cheeger::Eigenpairs laplacian_pairs(Job& job, Index k) {
  using cheeger::Laplacian;
  const Request& request = job.request;
  describe_graph(job);
  cheeger::SpectrumOptions options{.tolerance = request.tolerance, .run = request.run};
  if (request.laplacian == "combinatorial") options.laplacian = Laplacian::combinatorial;
  if (request.laplacian == "random-walk") options.laplacian = Laplacian::random_walk;
  options.max_iterations = request.max_iterations.value_or(options.max_iterations);
  job.report["laplacian"] = request.laplacian;
  return cheeger::laplacian_spectrum(job.graph, k, options);
}

cheeger::Eigenpairs matrix_pairs(const Job& job, Index k) {
  const Request& request = job.request;
  cheeger::EigenOptions options{.tolerance = request.tolerance, .run = request.run};
  options.max_iterations = request.max_iterations.value_or(options.max_iterations);
  return request.mass.empty() ? cheeger::smallest_eigenpairs(job.matrix, k, options)
                              : cheeger::smallest_eigenpairs(job.matrix, job.mass, k, options);
}

}  // namespace

void run_info(Job& job) {
  describe_graph(job);
  const cheeger::Graph& graph = job.graph;
  if (graph.edges() == 0) return;
  if (job.report["components"] == 1) job.say("The graph is connected.");
  Index fewest = graph.nodes();
  Index hub = 0;
  for (Index node = 0; node < graph.nodes(); ++node) {
    fewest = std::min(fewest, std::ssize(graph.neighbours(node)));
    if (graph.neighbours(node).size() > graph.neighbours(hub).size()) hub = node;
  }
  const Index most = std::ssize(graph.neighbours(hub));
  const double mean = 2 * static_cast<double>(graph.edges()) / static_cast<double>(graph.nodes());
  job.say("A node has from ", grouped(fewest), " to ", counted(most, "neighbour"), ", and ",
          rounded(mean), " on average; node ", printable(job.names[hub], 40), " has the most.");
  job.report["neighbours"] = {{"min", fewest}, {"mean", mean}, {"max", most}};
  if (job.node_weights.size() > 0) {
    job.say("Each node has ", counted(job.node_weights.cols(), "weight"),
            ", which only partition uses.");
  }
}

void run_spectrum(Job& job) {
  const Request& request = job.request;
  const Index k = request.k.value_or(std::min<Index>(6, job.names.size()));
  cheeger::Eigenpairs pairs = request.matrix ? matrix_pairs(job, k) : laplacian_pairs(job, k);

  describe_eigenvalues(job, pairs.values, pairs.residuals, pairs.converged);
  job.report.update({{"k", k}, {"iterations", pairs.iterations}});
  job.vectors = std::move(pairs.vectors);
  job.spectrum_of = !request.matrix        ? "the " + request.laplacian + " Laplacian"
                    : request.mass.empty() ? "the matrix"
                                           : "K x = λ M x";
  job.say("Found the ", counted(k, "lowest eigenvalue"), " of ", job.spectrum_of,
          "; the largest residual is ", rounded(pairs.residuals.maxCoeff()), ".");
  if (k < 3 || pairs.values[k - 1] == pairs.values[0]) return;
  (pairs.values.tail(k - 1) - pairs.values.head(k - 1)).maxCoeff(&job.gap_after);
  ++job.gap_after;
  job.say("The widest gap follows eigenvalue ", job.gap_after, ", from ",
          rounded(pairs.values[job.gap_after - 1]), " to ", rounded(pairs.values[job.gap_after]),
          ".");
}

void run_evaluate(Job& job) {
  const Request& request = job.request;
  describe_graph(job);
  cheeger::LabelFile file =
      read_label_file(job, request.labels, request.label_column, "label_column");
  const cheeger::Labels& labels = file.labels;
  job.cluster_names = std::move(file.clusters);
  const cheeger::Scores scores = cheeger::evaluate(job.graph, labels, job.request.run);
  describe_clusters(job, labels, scores);
  job.report["clusters"] = job.cluster_names;
  job.say("With ", counted(std::ssize(scores.sizes), "cluster"), ", the edge cut is ",
          rounded(scores.edge_cut), ", the normalized cut ", rounded(scores.normalized_cut),
          " and the modularity ", rounded(scores.modularity), ".");
  if (job.request.truth.empty()) return;

  const cheeger::Labels truth =
      read_label_file(job, request.truth, request.truth_column, "truth_column").labels;
  const double rand = cheeger::adjusted_rand_index(labels, truth);
  const double information = cheeger::adjusted_mutual_information(labels, truth);
  job.report.update({{"adjusted_rand_index", rand}, {"adjusted_mutual_information", information}});
  job.say("Against the truth, the adjusted Rand index is ", rounded(rand),
          " and the adjusted mutual information ", rounded(information),
          " (1 is full agreement, 0 is chance).");
}

}  // namespace cli
