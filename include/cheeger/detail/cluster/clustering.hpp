#pragma once

// The options and the result of spectral clustering.

#include <optional>
#include <vector>

#include <cheeger/detail/graph/measures.hpp>

namespace cheeger {

/// How rows of an embedding become labels.
enum class Rounding { kmeans, pivoted_qr };

struct ClusteringOptions {
  /// k-means on the rows of the k lowest eigenvectors of the normalized Laplacian, and no more.
  bool textbook = false;
  /// Move nodes between the clusters while that improves them. The textbook algorithm never does.
  bool refine = true;
  Rounding rounding = Rounding::kmeans;
  /// The share of the mean degree that is added to each degree. Unset, the graph decides.
  std::optional<double> regularization = {};
  /// Embed by v₂ … v_{k+1}.
  bool drop_first = false;
  /// Scale each row to unit length. Unset, all but the textbook algorithm do.
  std::optional<bool> scale_rows = {};
  /// Each trial clusters the graph again with perturbed weights, and costs as much as the call.
  int stability_trials = 0;
  bool keep_embedding = false;
  RunControl run = {};
};

/// The numbers of clusters to choose among. The search goes past 24, at several times the cost,
/// only where the lowest eigenvalues leave the answer open.
struct KRange {
  int min = 1;
  int max = 100;
};

struct Candidate {
  int k;
  double score;  ///< Its share of the evidence; all candidates' shares add up to 1.
};

struct Clustering : Scores {
  Labels labels = {};  ///< 0 … k − 1, none empty, numbered by first appearance.
  int k = 0;

  /// The lowest k + 1 or more, to a few percent, of the regularized Laplacian without the crumbs.
  Eigen::VectorXd eigenvalues = {};
  Eigen::VectorXd residuals = {};
  bool converged = true;
  double eigengap = 0;  ///< λ_{k+1} − λ_k
  /// No k clusters have a lower normalized cut. Regularized eigenvalues give no such bound.
  std::optional<double> lower_bound = {};

  /// Above 0 if the graph was treated as a network, whose clusters are refined for modularity.
  double regularization = 0;
  /// Whether single edges were so heavy that the clusters come from the logarithms of the weights.
  bool tempered = false;
  Index components = 0;
  Index crumbs = 0;  ///< The components that were too small to be analysed.

  std::vector<Candidate> candidates = {};  ///< Best first, if k was chosen.
  bool ambiguous = false;                  ///< Whether another k is about as good.

  /// The mean adjusted Rand index between the labels and those of the trials.
  std::optional<double> stability = {};
  Eigen::MatrixXf embedding = {};  ///< One row for each node, if kept.
};

}  // namespace cheeger
