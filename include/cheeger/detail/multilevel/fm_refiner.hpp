#pragma once

// The one refinement loop: FM searches (Fiduccia and Mattheyses, 1982), each grown from a single
// boundary node as in Sanders and Schulz (2011). A search makes the best move in reach, even a
// losing one, and then goes back to the best labelling that it saw.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include <cheeger/detail/multilevel/articulation.hpp>
#include <cheeger/detail/multilevel/levels.hpp>

namespace cheeger::detail {

struct Effort {
  /// The moves that a search may make past its best labelling. With 0, every move gains.
  int patience = 0;
  /// A search also ends once its squared loss is this many times that of a random walk, unless
  /// it has lost less than one edge, as it does while it slides a step along a lattice.
  double boldness = 2;
  /// A search starts from a node only if this share of its weight leads to other parts.
  double seed_share = 1.0 / 3;
  int rounds = 8;
  /// Another round follows only one that took this share off the cost.
  double least_gain = 1e-3;
};

inline int no_refuge(Node /*node*/) { return -1; }

/// What an `FmRefiner` keeps, whatever its objective.
struct MoveRecords {
  /// `leaving` and `pull` only rank nodes, so rounding in them does no harm.
  struct State {
    double leaving;  ///< The weight to other parts: the external degree.
    double pull;     ///< At least the weight to any one of them.
    std::uint32_t ticket;
    std::uint32_t moved_in;   ///< The last search that moved the node.
    std::uint32_t seeded_in;  ///< The last search that put it among the next round's seeds.
  };

  /// Scratch space for a node's weight to each part, which is all zeros between nodes.
  struct Tally {
    std::vector<double> weight_to;
    std::vector<int> touched;

    explicit Tally(std::size_t parts) : weight_to(parts, 0), touched(parts + 1) {}
  };

  /// A queued node. Only its latest ticket counts, and the later of two equal gains goes first.
  struct Candidate {
    double gain;
    std::uint32_t ticket;
    Node node;

    bool operator<(const Candidate& other) const {
      return gain < other.gain || (gain == other.gain && ticket < other.ticket);
    }
  };

  /// What undoes a move without rounding.
  struct Undo {
    Node node;
    int from;
    double inside;
    Part source;
    Part target;
  };
};

template <class Objective>
class FmRefiner : MoveRecords {
 public:
  /// `boundary` must be that of `labels`, which the refiner changes in place.
  FmRefiner(const Context& context, const MassGraph& graph, const Objective& objective,
            Labels& labels, Boundary boundary)
      : context_(context),
        graph_(graph),
        objective_(objective),
        labels_(labels),
        parts_(std::move(boundary.parts)),
        seeds_(std::move(boundary.nodes)),
        states_(graph.nodes()),
        tally_(parts_.size()) {
    parallel_for(context, graph.nodes(), light_grain, [&](Index node) { states_[node] = {}; });
    parallel_for(context, std::ssize(seeds_), light_grain, [&](Index i) {
      states_[seeds_[i]].leaving = states_[seeds_[i]].pull = boundary.leaving[i];
    });
  }

  [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }
  [[nodiscard]] double cost() const { return total_cost(objective_, parts_); }

  /// Searches from every boundary node, then again from around the nodes that moved.
  void refine(const Effort& effort) {
    for (int round = 0; round < effort.rounds && !seeds_.empty(); ++round) {
      const double before = cost();
      const std::uint32_t first_search = ++search_;
      std::vector<Node> seeds = std::exchange(seeds_, {});
      if (effort.patience > 0) {
        Random(context_.seed, search_).shuffle(seeds);
      } else {
        keep_gaining(seeds, effort);
      }
      for (const Node seed : seeds) {
        if (states_[seed].moved_in < first_search && may_seed(seed, effort)) {
          search_from(seed, effort, first_search);
        }
      }
      if (before - cost() <= effort.least_gain * before) break;
    }
  }

  /// From now on, whether a move must leave its part as connected as it was.
  void keep_connected(bool wanted) { keeps_connected_ = wanted; }

  bool can_spare(Node node) {
    return !keeps_connected_ || articulation_.can_spare(graph_.edges, labels_, node);
  }

  /// In increasing order. Rounding may add a few inner nodes.
  [[nodiscard]] std::vector<Node> boundary_nodes() const {
    std::vector<Node> nodes;
    for (Node node = 0; node < graph_.nodes(); ++node) {
      if (states_[node].leaving > 0) nodes.push_back(node);
    }
    return nodes;
  }

  /// Moves those of `nodes` that `must_go`, and then such nodes behind them, the cheapest first. A
  /// node goes to a neighbouring part, or to its `refuge` if there is one.
  void drain(std::span<const Node> nodes, const std::function<bool(Node)>& must_go,
             const std::function<int(Node)>& refuge) {
    const auto also = [&](Node node) { return refuge ? refuge(node) : -1; };
    ++search_;
    queue_.clear();
    for (const Node node : nodes) {
      if (must_go(node)) enqueue(node, best_move(node, tally_, also(node)).gain);
    }
    const auto eligible = [&](Node v) { return states_[v].moved_in != search_ && must_go(v); };
    for (Move move; (move = next_move(eligible, also)).to >= 0;) make(move, true);
    keep_moves(std::ssize(history_), search_);
  }

 private:
  [[nodiscard]] bool may_seed(Node node, const Effort& effort) const {
    return states_[node].pull > effort.seed_share * graph_.edges.degrees[node];
  }

  /// Keeps the seeds whose own move gains. Finding them is most of the work where every node is on
  /// the boundary, and runs in parallel.
  void keep_gaining(std::vector<Node>& seeds, const Effort& effort) {
    const Index grain = std::max(graph_.edges.grain(), std::ssize(parts_));
    parallel_chunks(context_, std::ssize(seeds), grain, [&](Chunk chunk) {
      Tally tally(parts_.size());
      for (Index i = chunk.begin; i < chunk.end; ++i) {
        if (!may_seed(seeds[i], effort) || best_move(seeds[i], tally).gain <= 0) seeds[i] = -1;
      }
    });
    std::erase(seeds, -1);
  }

  void search_from(Node seed, const Effort& effort, std::uint32_t first_search) {
    constexpr double rounding = 1e-12;
    constexpr Index hub_size = 24;
    ++search_;
    double loss = 0;  // Since the best labelling, as are the next two.
    double squared_steps = 0;
    double noise = 0;
    Index kept = 0;
    // A hub is tried once a round, or every search near it would walk its row.
    const auto eligible = [&](Node node) {
      return states_[node].moved_in < first_search || graph_.edges.row_size(node) <= hub_size;
    };
    Move move = best_move(seed, tally_);
    if (move.gain <= 0 && move.toward <= effort.seed_share * (move.inside + move.leaving)) return;
    if (move.to < 0 || !can_spare(seed)) return;
    const double edge = cost_of_one_edge(move);
    queue_.clear();
    for (; move.to >= 0; move = next_move(eligible, no_refuge)) {
      loss -= move.gain;
      squared_steps += move.gain * move.gain;
      noise += rounding * objective_.cost(parts_[move.from], parts_[move.to]);
      if (loss < -noise) {
        kept = std::ssize(history_) + 1;
        loss = squared_steps = noise = 0;
      } else if (std::ssize(history_) - kept >= effort.patience ||
                 loss * loss > effort.boldness * squared_steps + edge * edge) {
        break;
      }
      make(move, effort.patience > 0);
    }
    keep_moves(kept, first_search);
  }

  /// Queued gains are hopeful guesses. A node whose true gain is lower waits for its turn again.
  template <class Eligible, class Refuge>
  Move next_move(const Eligible& eligible, const Refuge& refuge) {
    while (!queue_.empty()) {
      std::pop_heap(queue_.begin(), queue_.end());
      const Candidate top = queue_.back();
      queue_.pop_back();
      if (states_[top.node].ticket != top.ticket || !eligible(top.node)) continue;
      const Move move = best_move(top.node, tally_, refuge(top.node));
      if (move.to < 0) continue;
      if (!queue_.empty() && move.gain < queue_.front().gain) {
        enqueue(top.node, move.gain);
      } else if (can_spare(top.node)) {
        return move;
      }
    }
    return {};
  }

  /// The node's best move to a neighbouring part, or to `also` if that is not negative.
  Move best_move(Node node, Tally& tally, int also = -1) {
    context_.check_cancelled();
    const int* const label = labels_.data();
    double* const weight_to = tally.weight_to.data();
    int* const touched = tally.touched.data();
    const int from = label[node];
    int count = 0;
    weight_to[from] = std::numeric_limits<double>::min();  // Keeps it out of `touched`.
    graph_.edges.for_each_neighbour(node, [&](Node neighbour, double weight) CHEEGER_INLINE {
      const int other = label[neighbour];
      touched[count] = other;
      count += static_cast<int>(weight_to[other] <= 0);
      weight_to[other] += weight;
    });
    if (also >= 0 && weight_to[also] <= 0) touched[count++] = also;

    Move best{.node = node, .from = from, .inside = std::exchange(weight_to[from], 0)};
    double pull = 0;
    for (int i = 0; i < count; ++i) best.leaving += weight_to[touched[i]];
    const bool free_to_go = may_leave(node);
    for (int i = 0; i < count; ++i) {
      Move move = best;
      move.to = touched[i];
      move.toward = std::exchange(weight_to[move.to], 0);
      move.gain = gain_of(move);
      pull = std::max(pull, move.toward);
      if (free_to_go && move.gain > best.gain &&
          objective_.allows(move, parts_[from], joined(move))) {
        best = move;
      }
    }
    states_[node].leaving = best.leaving;
    states_[node].pull = pull;
    return best;
  }

  void enqueue(Node node, double gain) {
    queue_.push_back({gain, states_[node].ticket = ++ticket_, node});
    std::push_heap(queue_.begin(), queue_.end());
  }

  void make(const Move& move, bool queue_neighbours) {
    const int from = move.from;
    history_.push_back({move.node, from, move.inside, parts_[from], parts_[move.to]});
    parts_[move.to] = joined(move);
    parts_[from] = left(move);
    states_[move.node].moved_in = search_;
    const Index hub_size = 256 + 16 * graph_.edges.row_size(move.node);
    relabel(move.node, move.to, move.toward, [&](Node node, State& state) CHEEGER_INLINE {
      // One small move seldom turns a hub, and judging it again costs its whole row.
      if (!queue_neighbours || state.moved_in == search_ || graph_.edges.row_size(node) > hub_size)
        return;
      const double inside = graph_.edges.degrees[node] - state.leaving;
      const int own = labels_[node];
      enqueue(node, gain_of({node, own, own == move.to ? from : move.to, 0, inside, state.pull,
                             state.leaving}));
    });
  }

  /// Keeps the first `count` moves of the history, and undoes the others.
  void keep_moves(Index count, std::uint32_t first_search) {
    for (; std::ssize(history_) > count; history_.pop_back()) {
      const Undo& undo = history_.back();
      parts_[labels_[undo.node]] = undo.target;
      parts_[undo.from] = undo.source;
      relabel(undo.node, undo.from, undo.inside, [](Node, State&) {});
    }
    for (const Undo& kept : history_) {
      for (const Node neighbour : graph_.edges.neighbours(kept.node)) {
        if (std::exchange(states_[neighbour].seeded_in, search_) < first_search) {
          seeds_.push_back(neighbour);
        }
      }
    }
    history_.clear();
  }

  /// Calls `exposed(neighbour, state)` for the neighbours that are now on the boundary.
  template <class Exposed>
  CHEEGER_INLINE void relabel(Node node, int to, double toward, Exposed exposed) {
    const int from = std::exchange(labels_[node], to);
    const int* const label = labels_.data();
    states_[node].leaving = states_[node].pull = graph_.edges.degrees[node] - toward;
    graph_.edges.for_each_neighbour(node, [&](Node neighbour, double weight) CHEEGER_INLINE {
      State& state = states_[neighbour];
      if (label[neighbour] == to) {
        state.leaving -= weight;
        state.pull = std::min(state.pull, state.leaving);
        if (state.leaving > 0) exposed(neighbour, state);
        return;
      }
      if (label[neighbour] == from) state.leaving += weight;
      state.pull = std::min(state.pull + weight, state.leaving);
      exposed(neighbour, state);
    });
  }

  /// What the cost would rise by if one more of the node's edges were cut.
  [[nodiscard]] double cost_of_one_edge(const Move& move) const {
    const double weight =
        graph_.edges.degrees[move.node] / static_cast<double>(graph_.edges.row_size(move.node));
    Part a = parts_[move.from];
    Part b = parts_[move.to];
    const double before = objective_.cost(a, b);
    a.cut += weight;
    b.cut += weight;
    return objective_.cost(a, b) - before;
  }

  /// A part keeps a node, and enough of its mass that the subtraction leaves true digits.
  [[nodiscard]] bool may_leave(Node node) const {
    constexpr double most_of_it = 1 - 1e-6;
    const Part& part = parts_[labels_[node]];
    return graph_.size(node) < part.size && graph_.mass[node] <= most_of_it * part.mass;
  }

  [[nodiscard]] CHEEGER_INLINE Part left(const Move& move) const {
    const Part& part = parts_[move.from];
    return {part.size - graph_.size(move.node), part.mass - graph_.mass[move.node],
            part.cut - move.leaving + move.inside};
  }

  [[nodiscard]] CHEEGER_INLINE Part joined(const Move& move) const {
    const Part& part = parts_[move.to];
    return {part.size + graph_.size(move.node), part.mass + graph_.mass[move.node],
            part.cut - move.toward + (move.leaving - move.toward) + move.inside};
  }

  [[nodiscard]] CHEEGER_INLINE double gain_of(const Move& move) const {
    const Part& source = parts_[move.from];
    const Part& target = parts_[move.to];
    if constexpr (requires { &Objective::gain; }) {
      return objective_.gain(move, graph_.mass[move.node], source, target);
    } else {
      return objective_.cost(source, target) - objective_.cost(left(move), joined(move));
    }
  }

  const Context& context_;
  MassGraph graph_;
  const Objective& objective_;
  Labels& labels_;
  std::vector<Part> parts_;
  std::vector<Node> seeds_;
  Buffer<State> states_;
  Tally tally_;
  std::vector<Candidate> queue_;
  std::vector<Undo> history_;
  ArticulationTest articulation_;
  bool keeps_connected_ = false;
  std::uint32_t search_ = 0;
  std::uint32_t ticket_ = 0;
};

}  // namespace cheeger::detail
