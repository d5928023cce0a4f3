#pragma once

// Shares the clusters out among a graph's components. Large ones are solved and split. A small one
// gets a cluster only if the large ones have no good use for it, and otherwise joins the smallest.

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>
#include <vector>

#include <cheeger/detail/cluster/choose_k.hpp>

namespace cheeger::detail {

class ComponentClusterer {
 public:
  ComponentClusterer(const Context& context, const Csr& graph, const ClusteringOptions& options)
      : context_(context),
        options_(options),
        nodes_(graph.nodes()),
        components_(context, graph),
        bulks_(components_.count()) {
    for (Index c = 0; c < components_.count(); ++c) {
      // Counting both nodes and edges keeps a sparse tail or a dense speck from looking large.
      Index entries = components_.count() == 1 ? graph.entries() : 0;
      for (Index i = 0; components_.count() > 1 && i < components_.size(c); ++i) {
        entries += graph.row_size(components_.node(c, i));
      }
      bulks_[c] =
          std::sqrt(static_cast<double>(entries) * static_cast<double>(components_.size(c)));
    }
    ranked_ = decreasing_order(bulks_);
  }

  Clustering cluster(int k) {
    const Index large = count_large(k);
    if (large <= k) {
      for (Index rank = 0; rank < std::min(large, connected_count()); ++rank) {
        add_piece(k - large + 2);
      }
    }
    return finish(k, large > k ? k : large - std::ssize(pieces_));
  }

  Clustering cluster(KRange range) {
    // Once the largest components show how large a cluster is, the crumbs can be told apart.
    std::vector<Structure> structures;
    Index found = 0;
    Index room = 0;
    double bulk = 0;
    Index rank = 0;
    for (; rank < connected_count(); ++rank) {
      if (rank > 0 && is_crumb(rank, bulk / static_cast<double>(found), room / found)) break;
      if (rank == range.max) break;
      Piece& piece = add_piece(first_search(range) + 1);
      Structure& structure = structures.emplace_back(weigh_choices(context_, piece));
      // Beyond this, clusters would hold only a few nodes each.
      const Index most = std::min<Index>(range.max, piece.size() / 4);
      if (structure.open && most >= piece.solved()) {
        piece.solve(context_, most + 1, share_);
        structure = weigh_choices(context_, piece);
      }
      found += structure.best();
      room += piece.size();
      bulk += bulk_at(rank);
    }
    const std::vector<Candidate> candidates = rank_candidates(structures, range);
    const int k = candidates.front().k;
    Clustering result;
    if (k == found) {
      for (const Structure& structure : structures) shares_.push_back(structure.best());
      result = assemble(k, 0);
    } else if (!pieces_.empty() && k <= room && rank < range.max) {
      result = finish(k, 0);
    } else {
      pieces_.clear();
      result = cluster(k);
    }
    result.candidates = candidates;
    result.ambiguous = k != found || (rank == range.max && rank < connected_count() && rank > 1) ||
                       (candidates.size() > 1 && candidates[1].score > candidates[0].score / 3) ||
                       std::any_of(structures.begin(), structures.end(),
                                   [](const Structure& s) { return s.gradual; });
    return result;
  }

 private:
  [[nodiscard]] double bulk_at(Index rank) const { return bulks_[ranked_[rank]]; }

  /// Beside a mean cluster of this bulk and size. A well-knit component may be smaller than a
  /// sparse one.
  [[nodiscard]] bool is_crumb(Index rank, double bulk, Index nodes) const {
    const Index size = components_.size(ranked_[rank]);
    const bool well_knit =
        bulk_at(rank) >= 1.7 * static_cast<double>(size);  // Three neighbours each.
    return 8 * bulk_at(rank) < bulk && !(well_knit && 12 * size >= nodes);
  }

  /// The components that are more than an isolated node.
  [[nodiscard]] Index connected_count() const {
    return std::partition_point(ranked_.begin(), ranked_.end(),
                                [&](Index component) { return bulks_[component] > 0; }) -
           ranked_.begin();
  }

  /// The leading components with at least 1/`parts` of a mean cluster's bulk.
  [[nodiscard]] Index count_above(int k, double parts) const {
    double sum = 0;
    Index count = 0;
    for (; count < std::ssize(ranked_) && bulk_at(count) > 0; ++count) {
      sum += bulk_at(count);
      if (bulk_at(count) * parts * k < sum) break;
    }
    return count;
  }

  [[nodiscard]] Index count_large(int k) const {
    const Index large = count_above(k, 4);
    Index room = 0;
    for (Index rank = 0; rank < large; ++rank) room += components_.size(ranked_[rank]);
    return components_.count() == k || room < 2 * Index{k} ? components_.count() : large;
  }

  /// Solves the next component. The largest decides the regularization for all.
  Piece& add_piece(Index modes) {
    Piece& piece = pieces_.emplace_back(context_, components_, ranked_[pieces_.size()]);
    if (pieces_.size() == 1 && options_.regularization) {
      share_ = *options_.regularization;
    } else if (pieces_.size() == 1) {
      tempered_ = piece.small_world() && has_spikes(context_, piece.graph());
      share_ = std::max(tempered_ ? least_regularization : 0,
                        choose_regularization(context_, piece.graph(), piece.small_world()));
    }
    if (tempered_) piece.temper_weights(context_);
    piece.solve(context_, modes, share_);
    return piece;
  }

  /// How many of the unsolved components get a cluster of their own.
  [[nodiscard]] Index clusters_for_small_components(int k) const {
    const Index small = components_.count() - std::ssize(pieces_);
    if (small == 0 || std::ssize(pieces_) == k) return 0;
    Index clear = 0;
    Index usable = 0;
    for (const Piece& piece : pieces_) {
      const Structure structure = find_structure(context_, piece);
      clear += piece.regularized() ? structure.signals : structure.best();
      usable += structure.signals;
    }
    // Those of middle size yield only to clear splits, and crumbs to any split that is not noise.
    const Index middle =
        std::clamp<Index>(std::min(k - clear, count_above(k, 20) - std::ssize(pieces_)), 0, small);
    const Index unused = std::max<Index>(0, k - middle - usable);
    const bool structureless = usable == std::ssize(pieces_);
    return std::min(small, middle + (structureless ? unused : std::min<Index>(unused, 1)));
  }

  /// Gives each further cluster to the piece with the lowest unused eigenvalue.
  Clustering finish(int k, Index whole) {
    if (whole == 0) whole = clusters_for_small_components(k);
    shares_ = std::vector<Index>(pieces_.size(), 1);
    std::vector<double> splits;
    std::vector<Index> owners;
    for (Index p = 0; p < std::ssize(pieces_); ++p) {
      const Eigen::VectorXd& values = pieces_[p].modes().values;
      for (Index j = 1; j < pieces_[p].solved(); ++j) {
        splits.push_back(values[j] - values[0]);
        owners.push_back(p);
      }
    }
    const std::vector<Index> order = increasing_order(splits);
    for (Index s = 0; s < k - whole - std::ssize(pieces_); ++s) ++shares_[owners[order[s]]];
    return assemble(k, whole);
  }

  /// `whole` unsolved components start clusters of their own.
  Clustering assemble(int k, Index whole) {
    Clustering result;
    result.k = k;
    result.labels.resize(nodes_);
    result.regularization = share_;
    result.tempered = tempered_;
    result.components = components_.count();
    result.crumbs = pieces_.empty() ? 0 : components_.count() - std::ssize(pieces_);
    if (options_.keep_embedding) result.embedding.setZero(nodes_, k);
    int first = 0;
    for (Index p = 0; p < std::ssize(pieces_); ++p) {
      label_piece(pieces_[p], static_cast<int>(shares_[p]), first, result);
      first += static_cast<int>(shares_[p]);
    }
    if (std::ssize(pieces_) < components_.count()) label_unsolved(first, result);
    describe_spectrum(whole, result);
    return result;
  }

  void label_piece(const Piece& piece, int clusters, int first, Clustering& result) const {
    const Block<float> rows = piece.rows(context_, clusters, options_);
    const Labels labels = piece.labels(context_, rows, clusters, options_);
    parallel_for(context_, piece.size(), light_grain, [&](Index i) {
      result.labels[piece.node(i)] = first + labels[i];
      for (int c = 0; options_.keep_embedding && c < clusters; ++c) {
        result.embedding(piece.node(i), first + c) = rows.row(i)[c];
      }
    });
  }

  /// Largest first, each unsolved component joins the smallest cluster; the empty ones fill first.
  void label_unsolved(int first_empty, Clustering& result) const {
    std::vector<Index> sizes(result.k);
    for (const Piece& piece : pieces_) {
      for (Index i = 0; i < piece.size(); ++i) ++sizes[result.labels[piece.node(i)]];
    }
    // A heap of the labels, with the smallest cluster on top.
    const auto larger = [&](int a, int b) {
      return sizes[a] != sizes[b] ? sizes[a] > sizes[b] : a > b;
    };
    std::vector<int> heap(result.k);
    std::iota(heap.begin(), heap.end(), 0);
    std::make_heap(heap.begin(), heap.end(), larger);
    for (auto rank = std::ssize(pieces_); rank < components_.count(); ++rank) {
      const Index component = ranked_[rank];
      context_.check_cancelled();
      std::pop_heap(heap.begin(), heap.end(), larger);
      const int label = heap.back();
      sizes[label] += components_.size(component);
      std::push_heap(heap.begin(), heap.end(), larger);
      for (Index i = 0; i < components_.size(component); ++i) {
        const Index node = components_.node(component, i);
        result.labels[node] = label;
        if (options_.keep_embedding && label >= first_empty) result.embedding(node, label) = 1;
      }
    }
  }

  void describe_spectrum(Index whole, Clustering& result) const {
    const int k = result.k;
    // Each component that is a cluster of its own adds an exact zero.
    std::vector<double> values(pieces_.empty() ? std::min<Index>(k + 1, components_.count())
                                               : whole);
    std::vector<double> residuals = values;
    std::vector<double> errors = values;
    Index complete = std::max<Index>(k + 1, pieces_.size() == 1 ? pieces_.front().solved() : 0);
    for (const Piece& piece : pieces_) {
      const LowestPairs& modes = piece.modes();
      for (Index j = 0; j < piece.solved(); ++j) {
        values.push_back(modes.values[j]);
        residuals.push_back(modes.residuals[j]);
        errors.push_back(modes.errors[j]);
      }
      result.converged = result.converged && modes.converged;
    }
    const std::vector<Index> order = increasing_order(values);
    complete = std::min(complete, std::ssize(values));
    result.eigenvalues.resize(complete);
    result.residuals.resize(complete);
    double bound = 0;
    for (Index j = 0; j < complete; ++j) {
      result.eigenvalues[j] = values[order[j]];
      result.residuals[j] = residuals[order[j]];
      if (j < k) bound += values[order[j]] - errors[order[j]];
    }
    if (complete > k) result.eigengap = result.eigenvalues[k] - result.eigenvalues[k - 1];
    const bool all_solved = std::ssize(pieces_) == connected_count() &&
                            whole == components_.count() - std::ssize(pieces_);
    if (components_.count() >= k) {
      result.lower_bound = 0;
    } else if (share_ == 0 && all_solved && result.converged) {
      result.lower_bound = bound;
    }
  }

  const Context& context_;
  const ClusteringOptions& options_;
  Index nodes_;
  ComponentGraphs components_;
  std::vector<double> bulks_;
  std::vector<Index> ranked_;  ///< The components, by falling bulk.
  std::deque<Piece> pieces_;   ///< The solved components, largest first.
  std::vector<Index> shares_;  ///< The clusters of each piece.
  double share_ = 0;
  bool tempered_ = false;
};

}  // namespace cheeger::detail
