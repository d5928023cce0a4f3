#pragma once

// The one refinement loop: FM searches (Fiduccia and Mattheyses, 1982), each grown from a single
// boundary node as in Sanders and Schulz (2011). A search makes the best move in reach, even a
// losing one, and then goes back to the best labelling that it saw.
//
// Most searches fail, so a long boundary is scouted in parallel: each chunk of it is searched on a
// copy of the labelling, and only the moves that paid there are tried again on the true one.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <cheeger/detail/multilevel/articulation.hpp>
#include <cheeger/detail/multilevel/gain_queue.hpp>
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
  /// Whether a search also keeps moves that gain nothing, so that a boundary can drift.
  bool keeps_ties = false;
};

inline int no_refuge(Node /*node*/) { return -1; }

/// What an `FmRefiner` keeps, whatever its objective.
struct MoveRecords {
  /// `leaving` and `pull` only rank nodes, so rounding in them does no harm.
  struct State {
    double leaving;            ///< The weight to other parts: the external degree.
    double pull;               ///< At least the weight to any one of them.
    GainQueue::Ticket ticket;  ///< Only its latest place in the queue counts.
    std::uint32_t moved_in;    ///< The last search that moved the node.
    std::uint32_t seeded_in;   ///< The last search that put it among the next round's seeds.
  };

  /// The nodes that searches moved for good, each search's followed by `end_of_search`.
  using Findings = std::vector<Node>;
  static constexpr Node end_of_search = -1;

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
        labels_(labels.data(), labels.data() + labels.size()),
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
    Scouts scouts(context_.threads);
    moved_.clear();
    for (int round = 0; round < effort.rounds && !seeds_.empty(); ++round) {
      const double before = cost();
      round_start_ = ++search_;
      std::vector<Node> seeds = std::exchange(seeds_, {});
      if (effort.patience == 0) keep_gaining(seeds, effort);
      if (effort.patience > 0 && repays_scouts(std::ssize(seeds))) {
        for (const Findings& findings : scout(scouts, seeds, effort)) repeat(findings, effort);
      } else {
        for (auto& stale : scouts) stale.reset();
        search_from_each(seeds, effort);
      }
      if (before - cost() <= effort.least_gain * before) break;
    }
  }

  /// From now on, whether a move must leave its part as connected as it was.
  void keep_connected(bool wanted) { keeps_connected_ = wanted; }

  bool can_spare(Node node) {
    return !keeps_connected_ || articulation_.can_spare(graph_.edges, labels_, node);
  }

  /// Up to rounding in the weights.
  [[nodiscard]] bool on_boundary(Index node) const { return states_[node].leaving > 0; }

  /// Moves those of `nodes` that `must_go`, and then such nodes behind them, the cheapest first. A
  /// node goes to a neighbouring part, or to its `refuge` if there is one.
  void drain(std::span<const Node> nodes, const std::function<bool(Node)>& must_go,
             const std::function<int(Node)>& refuge) {
    const auto also = [&](Node node) { return refuge ? refuge(node) : -1; };
    round_start_ = ++search_;
    queue_.clear();
    for (const Node node : nodes) {
      if (must_go(node)) enqueue(node, best_move(node, tally_, also(node)).gain);
    }
    const auto eligible = [&](Node v) { return states_[v].moved_in != search_ && must_go(v); };
    for (Move move; (move = next_move(eligible, also)).to >= 0;) make(move, true);
    keep_moves(std::ssize(history_));
  }

 private:
  static constexpr Index seeds_per_scout = 512;

  struct Scout;
  using Scouts = std::vector<std::unique_ptr<Scout>>;

  /// A thread's copy of the refiner.
  struct Scout {
    Buffer<int> labels;
    FmRefiner refiner;
    std::size_t moves_seen;

    explicit Scout(const FmRefiner& original)
        : labels(original.labels_.begin(), original.labels_.end()),
          refiner(original),
          moves_seen(original.moved_.size()) {
      refiner.labels_ = labels;
    }
  };

  /// Each scout first copies every node's state.
  [[nodiscard]] bool repays_scouts(Index seeds) const {
    constexpr Index copies_per_search = 128;  // Of a state, in the time of one search.
    return seeds >= 4 * seeds_per_scout && copies_per_search * seeds >= graph_.nodes();
  }

  /// A chunk starts from this refiner's state whichever thread takes it, and so finds the same.
  std::vector<Findings> scout(Scouts& scouts, std::span<const Node> seeds, const Effort& effort) {
    constexpr Index most_chunks = 64;
    const auto grain =
        std::max<Index>({seeds_per_scout, std::ssize(seeds) / most_chunks, std::ssize(parts_)});
    return parallel_map(context_, std::ssize(seeds), grain, [&](Chunk chunk) {
      std::unique_ptr<Scout>& scout = scouts[chunk.worker];
      if (!scout) scout = std::make_unique<Scout>(*this);
      FmRefiner& copy = scout->refiner;
      const std::size_t seen = std::exchange(scout->moves_seen, moved_.size());
      copy.restore_around(std::span(moved_).subspan(seen), *this);
      copy.moved_.clear();
      copy.parts_ = parts_;
      copy.search_ = copy.round_start_ = round_start_;
      std::vector<Node> own(seeds.begin() + chunk.begin, seeds.begin() + chunk.end);
      Findings findings;
      copy.findings_ = &findings;
      copy.search_from_each(own, effort);
      copy.restore_around(copy.moved_, *this);
      return findings;
    });
  }

  void restore_around(std::span<const Node> nodes, const FmRefiner& original) {
    for (const Node node : nodes) {
      labels_[node] = original.labels_[node];
      states_[node] = original.states_[node];
      for (const Node next : graph_.edges.neighbours(node)) states_[next] = original.states_[next];
    }
  }

  /// Makes a scout's moves, as far as they still gain.
  void repeat(const Findings& findings, const Effort& effort) {
    for (auto node = findings.begin(); node != findings.end(); ++node) {
      ++search_;
      Progress progress;
      for (; *node != end_of_search; ++node) {
        const Move move = best_move(*node, tally_);
        moved_.push_back(*node);  // Its state is new, even if it stays.
        if (move.to < 0 || !can_spare(*node)) continue;
        note(progress, move, effort);
        make(move, false);
      }
      keep_moves(progress.kept);
    }
  }

  /// A search's record since its best labelling.
  struct Progress {
    Index kept = 0;  ///< The moves that led there.
    double loss = 0;
    double squared_steps = 0;
    double noise = 0;
  };

  /// Returns whether the next move gives a new best labelling.
  CHEEGER_INLINE bool note(Progress& progress, const Move& move, const Effort& effort) const {
    constexpr double rounding = 1e-12;
    progress.loss -= move.gain;
    progress.squared_steps += move.gain * move.gain;
    progress.noise += rounding * objective_.cost(parts_[move.from], parts_[move.to]);
    if (progress.loss >= -progress.noise) {
      if (effort.keeps_ties && progress.loss <= 0) progress.kept = std::ssize(history_) + 1;
      return false;
    }
    progress = {std::ssize(history_) + 1};
    return true;
  }

  void search_from_each(std::vector<Node>& seeds, const Effort& effort) {
    if (effort.patience > 0) Random(context_.seed, search_).shuffle(seeds);
    for (const Node seed : seeds) {
      if (states_[seed].moved_in < round_start_ && may_seed(seed, effort))
        search_from(seed, effort);
    }
  }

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

  void search_from(Node seed, const Effort& effort) {
    constexpr Index hub_size = 24;
    context_.check_cancelled();
    ++search_;
    Progress progress;
    // A hub is tried once a round, or every search near it would walk its row.
    const auto eligible = [&](Node node) {
      return states_[node].moved_in < round_start_ || graph_.edges.row_size(node) <= hub_size;
    };
    Move move = best_move(seed, tally_);
    if (move.gain <= 0 && move.toward <= effort.seed_share * (move.inside + move.leaving)) return;
    if (move.to < 0 || !can_spare(seed)) return;
    const double edge = cost_of_one_edge(move);
    queue_.clear();
    for (; move.to >= 0; move = next_move(eligible, no_refuge)) {
      if (!note(progress, move, effort) &&
          (std::ssize(history_) - progress.kept >= effort.patience ||
           progress.loss * progress.loss >
               effort.boldness * progress.squared_steps + edge * edge)) {
        break;
      }
      make(move, effort.patience > 0);
    }
    keep_moves(progress.kept);
  }

  /// Queued gains are hopeful guesses. A node whose true gain is lower waits for its turn again.
  template <class Eligible, class Refuge>
  Move next_move(const Eligible& eligible, const Refuge& refuge) {
    while (!queue_.empty()) {
      const GainQueue::Ticket ticket = queue_.pop();
      const Node node = queue_.node_of(ticket);
      if (states_[node].ticket != ticket || !eligible(node)) continue;
      const Move move = best_move(node, tally_, refuge(node));
      if (move.to < 0) continue;
      if (queue_.holds_more_than(move.gain)) {
        enqueue(node, move.gain);
      } else if (can_spare(node)) {
        return move;
      }
    }
    return {};
  }

  /// The node's best move to a neighbouring part, or to `also` if that is not negative.
  Move best_move(Node node, Tally& tally, int also = -1) {
    const int* const label = labels_.data();
    const int from = label[node];
    Move best{.node = node, .from = from};
    best.inside = tally.count(graph_.edges, node, from,
                              [&](Node other) CHEEGER_INLINE { return label[other]; });
    if (also >= 0 && also != from) tally.include(also);
    double pull = 0;
    for (const int to : tally.others()) best.leaving += tally.weight_to(to);
    const bool free_to_go = may_leave(node);
    for (const int to : tally.others()) {
      Move move = best;
      move.to = to;
      move.toward = tally.take(to);
      move.gain = gain_of(move);
      pull = std::max(pull, move.toward);
      if (free_to_go && move.gain > best.gain &&
          objective_.allows(move, parts_[from], joined(move))) {
        best = move;
      }
    }
    if (findings_ == nullptr) {  // A scout restores only the states around its moves.
      states_[node].leaving = best.leaving;
      states_[node].pull = pull;
    }
    return best;
  }

  CHEEGER_INLINE void enqueue(Node node, double gain) {
    states_[node].ticket = queue_.push(node, gain);
  }

  void make(const Move& move, bool queue_neighbours) {
    const int from = move.from;
    history_.push_back({move.node, from, move.inside, parts_[from], parts_[move.to]});
    parts_[move.to] = joined(move);
    parts_[from] = left(move);
    if (std::exchange(states_[move.node].moved_in, search_) < round_start_)
      moved_.push_back(move.node);
    const std::span<const Node> drawn = relabel(move.node, move.to, move.toward);
    if (!queue_neighbours) return;
    // One small move seldom turns a hub, and judging it again costs its whole row.
    const Index hub_size = 256 + 16 * graph_.edges.row_size(move.node);
    for (const Node node : drawn) {
      if (graph_.edges.row_size(node) > hub_size) continue;
      const State& state = states_[node];
      const double inside = graph_.edges.degrees[node] - state.leaving;
      enqueue(node, gain_of({node, labels_[node], move.to, 0, inside, state.pull, state.leaving}));
    }
  }

  /// Keeps the first `count` moves of the history, and undoes the others.
  void keep_moves(Index count) {
    for (; std::ssize(history_) > count; history_.pop_back()) {
      const Undo& undo = history_.back();
      parts_[labels_[undo.node]] = undo.target;
      parts_[undo.from] = undo.source;
      relabel(undo.node, undo.from, undo.inside);
    }
    for (const Undo& kept : history_) {
      if (findings_ != nullptr) {
        findings_->push_back(kept.node);
        continue;
      }
      for (const Node neighbour : graph_.edges.neighbours(kept.node)) {
        if (std::exchange(states_[neighbour].seeded_in, search_) < round_start_) {
          seeds_.push_back(neighbour);
        }
      }
    }
    if (findings_ != nullptr && count > 0) findings_->push_back(end_of_search);
    history_.clear();
  }

  /// Returns the neighbours that the move draws after it, and that this search has not moved. It
  /// has no branch, since labels along a boundary cannot be predicted.
  CHEEGER_INLINE std::span<const Node> relabel(Node node, int to, double toward) {
    const int from = std::exchange(labels_[node], to);
    const int* const label = labels_.data();
    State* const states = states_.data();
    if (std::ssize(drawn_) < graph_.edges.row_size(node))
      drawn_.resize(2 * graph_.edges.row_size(node));
    Node* const drawn = drawn_.data();
    const std::uint32_t search = search_;
    std::size_t count = 0;
    states[node].leaving = states[node].pull = graph_.edges.degrees[node] - toward;
    graph_.edges.for_each_neighbour(node, [&](Node neighbour, double weight) CHEEGER_INLINE {
      State& state = states[neighbour];
      const auto apart = static_cast<int>(label[neighbour] != to);
      state.leaving += weight * (static_cast<int>(label[neighbour] == from) + apart - 1);
      state.pull = std::min(state.pull + weight * apart, state.leaving);
      drawn[count] = neighbour;
      count += apart & static_cast<int>(state.moved_in != search);
    });
    return {drawn, count};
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
  std::span<int> labels_;
  std::vector<Part> parts_;
  std::vector<Node> seeds_;
  Buffer<State> states_;
  Tally tally_;
  GainQueue queue_;
  std::vector<Node> drawn_;
  std::vector<Undo> history_;
  ArticulationTest articulation_;
  bool keeps_connected_ = false;
  std::uint32_t search_ = 0;
  std::uint32_t round_start_ = 0;  ///< The first search of this round.
  std::vector<Node> moved_;        ///< Once a round, even if the move was undone.
  Findings* findings_ = nullptr;   ///< Only a scout has them.
};

}  // namespace cheeger::detail
