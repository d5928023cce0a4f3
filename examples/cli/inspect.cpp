// info, spectrum and evaluate.

#include <algorithm>
#include <utility>

#include <cheeger/cheeger.hpp>
#include <cheeger/detail/graph/agreement.hpp>

#include "job.hpp"

namespace cli {

void run_info(Job& job) {
  describe_components(job);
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
  using cheeger::Laplacian;
  const Request& request = job.request;
  describe_components(job);
  cheeger::SpectrumOptions options{.tolerance = request.tolerance, .run = request.run};
  if (request.laplacian == "combinatorial") options.laplacian = Laplacian::combinatorial;
  if (request.laplacian == "random-walk") options.laplacian = Laplacian::random_walk;
  options.max_iterations = request.max_iterations.value_or(options.max_iterations);
  const Index k = request.k.value_or(std::min<Index>(6, job.graph.nodes()));
  cheeger::Eigenpairs pairs = cheeger::laplacian_spectrum(job.graph, k, options);

  describe_eigenvalues(job, pairs.values, pairs.residuals, pairs.converged);
  job.report.update({{"k", k}, {"laplacian", request.laplacian}, {"iterations", pairs.iterations}});
  job.vectors = std::move(pairs.vectors);
  job.say("Found the ", counted(k, "lowest eigenvalue"), " of the ", request.laplacian,
          " Laplacian; the largest residual is ", rounded(pairs.residuals.maxCoeff()), ".");
  if (k < 3 || pairs.values[k - 1] == 0) return;
  (pairs.values.tail(k - 1) - pairs.values.head(k - 1)).maxCoeff(&job.gap_after);
  ++job.gap_after;
  job.say("The widest gap follows eigenvalue ", job.gap_after, ", from ",
          rounded(pairs.values[job.gap_after - 1]), " to ", rounded(pairs.values[job.gap_after]),
          ".");
}

void run_evaluate(Job& job) {
  describe_components(job);
  const cheeger::Labels labels = read_label_file(job, job.request.labels, job.cluster_names);
  const cheeger::Scores scores = cheeger::evaluate(job.graph, labels, job.request.run);
  describe_clusters(job, labels, scores);
  job.report["clusters"] = job.cluster_names;
  job.say("With ", counted(std::ssize(scores.sizes), "cluster"), ", the edge cut is ",
          rounded(scores.edge_cut), ", the normalized cut ", rounded(scores.normalized_cut),
          " and the modularity ", rounded(scores.modularity), ".");
  if (job.request.truth.empty()) return;

  std::vector<std::string> classes;
  const cheeger::Labels truth = read_label_file(job, job.request.truth, classes);
  const double rand = cheeger::adjusted_rand_index(labels, truth);
  const double information = cheeger::adjusted_mutual_information(labels, truth);
  job.report.update({{"adjusted_rand_index", rand}, {"adjusted_mutual_information", information}});
  job.say("Against the truth, the adjusted Rand index is ", rounded(rand),
          " and the adjusted mutual information ", rounded(information),
          " (1 is full agreement, 0 is chance).");
}

Eigen::MatrixXd spectral_positions(const cheeger::Graph& graph, const cheeger::RunControl& run) {
  if (graph.nodes() < 3) return Eigen::MatrixXd::Identity(graph.nodes(), 2);
  const cheeger::SpectrumOptions options{
      .laplacian = cheeger::Laplacian::random_walk, .tolerance = 1e-2, .run = run};
  return cheeger::laplacian_spectrum(graph, 3, options).vectors.rightCols(2);
}

}  // namespace cli
