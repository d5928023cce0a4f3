// cut, partition and local.

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "job.hpp"

namespace cli {
namespace {

using cheeger::Cut;

void describe_cut(Job& job, const Cut& cut, std::string_view noun) {
  cheeger::Labels sides = cheeger::Labels::Zero(job.graph.nodes());
  for (const cheeger::Node node : cut.nodes) sides[node] = 1;
  if (sides[0] == 1) sides = 1 - sides.array();  // Clusters are numbered by first appearance.
  const cheeger::Scores scores = cheeger::evaluate(job.graph, sides, job.request.run);
  describe_clusters(job, std::move(sides), scores, noun);
  job.report.update({{"conductance", cut.conductance}, {"sparsity", cut.sparsity}});
  job.say("The cut has weight ", rounded(cut.cut_size), ", conductance ", rounded(cut.conductance),
          " and sparsity ", rounded(cut.sparsity), ".");
}

void describe_sweep(Job& job, cheeger::SweepCut cut) {
  const std::string& objective = job.request.objective;
  const double found = objective == "sparsity" ? cut.sparsity : cut.conductance;
  describe_cut(job, cut, "side");
  describe_eigenvalues(job, Eigen::Vector2d(0, cut.lambda2), Eigen::Vector2d(0, cut.residual),
                       cut.converged);
  job.report.update({{"lambda2", cut.lambda2},
                     {"lower_bound", cut.lower_bound},
                     {"upper_bound", cut.upper_bound}});
  if (cut.cut_size == 0) {
    job.say("No edge joins the sides, so no cut is better.");
  } else {
    job.say("By Cheeger's inequality, with a second eigenvalue of ", rounded(cut.lambda2),
            ", no cut has ", objective, " below ", rounded(cut.lower_bound),
            ",\nand the sweep was sure to reach ", rounded(cut.upper_bound), ".");
  }
  job.vectors = cut.fiedler;
  if (cut.profile.size() > 0) {
    job.sweep = Sweep{objective, std::move(cut.profile), cut.lower_bound, cut.upper_bound, found};
  }
}

void describe_pieces(Job& job, const std::vector<Index>& pieces) {
  const Index broken = std::count_if(pieces.begin(), pieces.end(), [](Index n) { return n > 1; });
  if (broken == 0) return job.say("Each part is in one piece.");
  const auto worst = std::max_element(pieces.begin(), pieces.end());
  const bool avoidable = job.report["components"] <= pieces.size();
  job.say(counted(broken, "part"), broken == 1 ? " is" : " are", " in pieces: part ",
          worst - pieces.begin(), " has ", grouped(*worst), broken == 1 ? "" : ", the most",
          avoidable ? ". --connected keeps each part in one." : ".");
}

}  // namespace

void run_cut(Job& job) {
  using cheeger::Objective;
  const Request& request = job.request;
  describe_components(job);
  job.report["objective"] = request.objective;
  const cheeger::CutOptions options{
      .objective = request.objective == "sparsity" ? Objective::sparsity : Objective::conductance,
      .textbook = request.textbook,
      .run = request.run};
  const bool minimum = request.objective == "minimum";
  job.report["exact"] = minimum || request.exact;
  if (!minimum && !request.exact) return describe_sweep(job, sweep_cut(job.graph, options));
  describe_cut(job, minimum ? minimum_cut(job.graph, request.run) : exact_cut(job.graph, options),
               "side");
  job.say("This is exact: no cut has a lower ", minimum ? "weight" : request.objective, ".");
}

void run_partition(Job& job) {
  const Request& request = job.request;
  describe_components(job);
  cheeger::PartitionOptions options{.imbalance = request.imbalance,
                                    .shares = request.shares,
                                    .connected = request.connected,
                                    .run = request.run};
  const Index constraints = job.node_weights.cols();
  if (constraints > 0) options.node_weights = job.node_weights.col(0);
  if (constraints > 1) {
    job.warnings.push_back(
        message("Each node has ", constraints, " weights, and only the first was balanced."));
  }
  const cheeger::Partition parts = cheeger::partition(
      job.graph, request.k.value_or(static_cast<int>(request.shares.size())), options);
  describe_clusters(job, parts.labels, parts, "part");
  job.report.update({{"imbalance", parts.imbalance},
                     {"part_weights", json_list(parts.part_weights)},
                     {"pieces", parts.pieces}});
  job.say("The edge cut is ", rounded(parts.edge_cut), ", or ", percent(1 - parts.coverage),
          " of the edge weight.");
  const bool even = request.shares.empty();
  job.say(even ? "The largest" : "The fullest", " part is ", percent(parts.imbalance), " over ",
          even ? "an even" : "its", " share of the ", constraints > 0 ? "node weights" : "nodes",
          "; ", percent(request.imbalance), " is allowed.");
  describe_pieces(job, parts.pieces);
}

void run_local(Job& job) {
  const Request& request = job.request;
  std::vector<cheeger::Node> seeds;
  for (const std::string& name : request.from) {
    const cheeger::Node node = find_node(job.names, name);
    if (node < 0) {
      throw cheeger::InputError(
          message("--from: no node is called \"", name, '"',
                  job.names.numbered() ? "; this format numbers them from 1" : ""));
    }
    if (std::find(seeds.begin(), seeds.end(), node) == seeds.end()) seeds.push_back(node);
  }
  cheeger::LocalOptions options{.run = request.run};
  options.max_nodes = request.max_size.value_or(options.max_nodes);
  const cheeger::LocalCluster cluster = local_cluster(job.graph, seeds, options);
  describe_cut(job, cluster, "cluster");
  const int label = job.labels[seeds.front()];
  job.report.update(
      {{"cluster", label}, {"size", cluster.nodes.size()}, {"volume", cluster.volume}});
  job.say("Cluster ", label, ", of ", counted(std::ssize(cluster.nodes), "node"),
          ", is the one around ", printable(request.from.front(), 40),
          seeds.size() > 1 ? " and the others." : ".");
}

}  // namespace cli
