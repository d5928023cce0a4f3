#pragma once

/// @file
/// Clusters of a graph, with their number given or chosen, and spectral embeddings.

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include <cheeger/scores.hpp>

namespace cheeger {

/// How the rows of an embedding become labels.
enum class Rounding {
  kmeans,      ///< After Ng, Jordan and Weiss (2001).
  pivoted_qr,  ///< Without randomness, after Damle, Minden and Ying (2019).
};

/// Options of the clustering calls. Setting `refine`, `rounding`, `regularization`, `drop_first` or
/// `scale_rows` asks for that one spectral method, so no other answer competes with it.
struct ClusteringOptions {
  /// k-means on the rows of the k lowest eigenvectors of the normalized Laplacian, and no more.
  bool textbook = false;
  /// Move nodes between the clusters while that improves them. The textbook algorithm never does.
  bool refine = true;
  Rounding rounding = Rounding::kmeans;  ///< From the embedding to labels.
  /// The share of the mean degree that is added to each degree (Qin and Rohe, 2013). Unset, answers
  /// with and without it are compared.
  std::optional<double> regularization = {};
  bool drop_first = false;  ///< Embed by v₂ … v_{k+1}.
  /// Scale each row to unit length. Unset, all but the textbook algorithm do.
  std::optional<bool> scale_rows = {};
  /// Each trial clusters the graph again with perturbed weights, and costs as much as the call.
  int stability_trials = 0;
  bool keep_embedding = false;  ///< Fill `Clustering::embedding`.
  /// The fewest nodes, or rows, that count as a cluster. Unset, it follows the typical cluster.
  std::optional<Index> min_size = {};
  bool keep_levels = false;  ///< Fill `Clustering::levels`, at about the cost of choosing k.
  RunControl run = {};       ///< Seed, threads, progress and cancellation.
};

/// The numbers of clusters to choose among.
struct KRange {
  int min = 1;                                ///< The fewest.
  int max = std::numeric_limits<int>::max();  ///< The most.
};

/// A number of clusters that was considered.
struct Candidate {
  int k;         ///< The number.
  double score;  ///< Its share of the evidence; all candidates' shares add up to 1.
};

/// One of a sequence of nested clusterings.
struct Level : Scores {
  Labels labels = {};  ///< 0 … k − 1, numbered by first appearance.
  int k = 0;           ///< The number of clusters.
  /// The logarithm of the range of resolutions over which a typical cluster stays as it is. Noise
  /// gives 1 to 2, and clear clusters 3 or more.
  double lifetime = 0;
  double score = 0;  ///< The modularity times the square of the lifetime, which is capped.
};

/// How far a clustering can be trusted. The first that applies is given.
enum class Verdict : std::uint8_t {
  none,       ///< There is one cluster.
  separate,   ///< No edge joins two clusters.
  unstable,   ///< The stability was measured, and is low.
  weak,       ///< Data without clusters would give such an answer.
  good_cuts,  ///< Little joins the parts, but nothing singles them out, as in a mesh.
  clear,      ///< A wide gap sets the clusters off, and no other answer comes close.
  loose,      ///< There is structure, but the clusters blend into each other.
};

/// The enumerator's name, such as "good cuts".
CHEEGER_API std::string_view name_of(Verdict verdict);

/// Clusters, their scores, and the reasons to trust them.
struct Clustering : Scores {
  Labels labels = {};  ///< 0 … k − 1, none empty, numbered by first appearance.
  int k = 0;           ///< The number of clusters.

  /// The lowest k + 1 or more, to a few percent, of the Laplacian after any reweighting and
  /// regularization and without the strays. Empty for over 100 clusters if nodes × k passes four
  /// million, unless the options ask for the spectral method or the embedding.
  Eigen::VectorXd eigenvalues = {};
  Eigen::VectorXd residuals = {};  ///< One for each eigenvalue.
  bool converged = true;           ///< Whether the eigensolver met its tolerance.
  double eigengap = 0;             ///< λ_{k+1} − λ_k
  /// No k clusters have a lower normalized cut. Only the plain Laplacian gives such a bound.
  std::optional<double> lower_bound = {};

  double regularization = 0;  ///< The share of the mean degree behind `eigenvalues`.
  /// Whether the clusters come from reweighted edges, scaled until each node's degree is near its
  /// number of neighbours. The scores always use the weights as given.
  bool tempered = false;
  Index components = 0;  ///< Of the graph.
  Index crumbs = 0;      ///< The components that were too small for a cluster of their own.
  /// Their nodes, in increasing order. No edge ties them to the cluster whose label they carry.
  std::vector<Node> strays = {};

  std::vector<Candidate> candidates = {};  ///< Best first, if k was chosen.
  bool ambiguous = false;                  ///< Whether to doubt the choice of k.
  Verdict verdict = Verdict::none;         ///< How far the clusters can be trusted.
  /// From coarse to fine, if kept. Each cluster lies within one of the level before, and one level
  /// has these very labels.
  std::vector<Level> levels = {};

  /// The mean adjusted Rand index between the labels and those of the trials.
  std::optional<double> stability = {};
  Eigen::MatrixXf embedding = {};  ///< One row for each node and k columns, if kept.
};

/// k clusters, for any graph.
///
/// It rounds the lowest eigenvectors of the normalized Laplacian (Shi and Malik, 2000; von Luxburg,
/// 2007). Where the eigenvalues leave room for a better answer, it compares that one with those of
/// the regularized Laplacian and of local moves. Time and memory grow with edges × k up to 100
/// clusters, and with the edges alone past that on a large graph.
/// @throws InputError unless k lies from 1 to the number of nodes, for a bad option, or if no k
///   clusters of `min_size` were found.
/// @throws LimitError if the eigenvectors would not fit in memory.
CHEEGER_API Clustering spectral_clustering(const GraphRef& adjacency, int k,
                                           const ClusteringOptions& options = {});

/// Chooses the number of clusters too: the best-scoring level of a hierarchy that chance cannot
/// explain, or 1 if there is none. The choice takes a few passes over the edges for any k.
CHEEGER_API Clustering spectral_clustering(const GraphRef& adjacency, KRange range = {},
                                           const ClusteringOptions& options = {});

/// @cond
// Serves only `{}`, which would otherwise be k = 0.
inline Clustering spectral_clustering(const GraphRef& adjacency,
                                      std::initializer_list<std::nullptr_t>,
                                      const ClusteringOptions& options = {}) {
  return spectral_clustering(adjacency, KRange{}, options);
}
/// @endcond

/// Rounds and refines the rows of any embedding, such as the first k columns of one that serves
/// several k. The result has no eigenvalues. Refinement serves modularity if `regularization` is
/// above 0, and otherwise the normalized cut.
/// @throws InputError unless the embedding is finite and has a row for each node.
CHEEGER_API Clustering cluster_embedding(const GraphRef& adjacency,
                                         const Eigen::MatrixXd& embedding, int k,
                                         const ClusteringOptions& options = {});

/// Options of `spectral_embedding`.
struct EmbeddingOptions {
  bool drop_first = false;    ///< Use v₂ … v_{d+1}.
  bool scale_rows = false;    ///< To unit length; a zero row stays zero.
  double regularization = 0;  ///< The share of the mean degree that is added to each degree.
  /// The vectors of an earlier solve, or its unscaled coordinates, to start from.
  Eigen::MatrixXd start = {};
  RunControl run = {};  ///< Seed, threads, progress and cancellation.
};

/// Coordinates for the nodes.
struct Embedding {
  Eigen::MatrixXd coordinates;  ///< One row for each node.
  Eigen::VectorXd eigenvalues;  ///< One for each column.
  Eigen::VectorXd residuals;    ///< Likewise.
  bool converged = true;        ///< Whether the eigensolver met its tolerance.
};

/// The lowest eigenvectors of the normalized Laplacian as coordinates, to six digits and at the
/// cost of `laplacian_spectrum` (Belkin and Niyogi, 2003).
/// @throws InputError unless the graph has at least that many eigenvectors.
CHEEGER_API Embedding spectral_embedding(const GraphRef& adjacency, Index dimensions,
                                         const EmbeddingOptions& options = {});

}  // namespace cheeger
