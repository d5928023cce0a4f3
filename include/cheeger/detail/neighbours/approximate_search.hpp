#pragma once

// Approximate search. Two shortcuts save work: a query looks only in nearby cells, and long rows
// are compared by their sketches, with a shortlist measured in full. A sample of queries, whose
// true neighbours are found first, sets how far each shortcut may go. So the recall holds on any
// data, and on data without structure the search just becomes exhaustive.

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include <cheeger/detail/neighbours/cell_search.hpp>
#include <cheeger/detail/neighbours/sketch.hpp>

namespace cheeger::detail {

/// The `count` true neighbours of the queries numbered `sample`.
template <class T>
NearestLists search_sample(const Context& context, const Block<T>& queries, const Block<T>& targets,
                           const std::vector<Index>& sample, Index count) {
  const Index itself = &queries == &targets ? 1 : 0;
  NearestLists wider(context, std::ssize(sample), count + itself);
  block_search(without_progress(context), gather_rows(context, queries, sample), targets, wider);
  NearestLists lists(context, std::ssize(sample), count);
  for (Index slot = 0; slot < std::ssize(wider.targets); ++slot) {
    const Index s = slot / wider.count;
    if (itself == 0 || wider.targets[slot] != sample[s])
      lists.offer(s, wider.targets[slot], wider.distances[slot]);
  }
  return lists;
}

/// Where each true neighbour stands in `listed(s)`, from 1, or infinity if it is missing.
template <class Listed>
std::vector<double> places_of(const NearestLists& truth, const Listed& listed) {
  std::vector<double> places;
  for (Index slot = 0; slot < std::ssize(truth.targets); ++slot) {
    const std::span<const Node> list = listed(slot / truth.count);
    const auto place = std::find(list.begin(), list.end(), truth.targets[slot]);
    places.push_back(place == list.end() ? std::numeric_limits<double>::infinity()
                                         : static_cast<double>(place - list.begin() + 1));
  }
  return places;
}

/// Offers some targets to `lists`, at their full distance from a row.
template <class T>
void measure_in_full(const Context& context, const T* row, const Block<T>& targets,
                     std::span<const Node> offered, Index query, NearestLists& lists) {
  for (const Node target : offered) {
    if (target == NearestLists::nobody) break;
    lists.offer(query, target,
                squared_distance(context.isa, targets.width(), row, targets.row(target)));
  }
}

/// Collects the true neighbours of a sample from a search among sketches. Projection shortens every
/// distance, so only targets whose sketch is within the bound need measuring.
template <class T>
struct SketchFilter {
  const Context& context;
  const Block<T>& queries;
  const Block<T>& targets;
  const std::vector<Index>& sample;
  const NearestLists& guesses;
  NearestLists truth;

  [[nodiscard]] double bound(Index s) const {
    constexpr double room_for_rounding = 1.01;
    return room_for_rounding * guesses.bound(s) +
           1e-9 * squared_length(queries.width(), queries.row(sample[s]));
  }

  void offer(Index s, Node target, double /*distance*/) {
    if (&queries == &targets && target == sample[s]) return;
    measure_in_full(context, queries.row(sample[s]), targets, {&target, 1}, s, truth);
  }
};

/// Fills `lists` from cells of whole rows, and returns the true neighbours of the sample.
template <class T>
NearestLists search_rows(const Context& context, const Block<T>& queries, const Block<T>& targets,
                         const std::vector<Index>& sample, double recall, NearestLists& lists) {
  NearestLists truth = search_sample(context, queries, targets, sample, lists.count);
  const CellIndex<T> cells(context, targets);
  const double reach =
      cells.reach_for(context, gather_rows(context, queries, sample), truth, recall);
  cells.search(context, queries, reach, lists, [](Node /*query*/) {});
  return truth;
}

/// The same from cells of sketches, unless the rows are short or their sketches say too little.
template <class T>
std::optional<NearestLists> search_sketches(const Context& context, const Block<T>& queries,
                                            const Block<T>& targets,
                                            const std::vector<Index>& sample, double recall,
                                            NearestLists& lists) {
  const Index longest = 8 * lists.count + 20;
  if (targets.width() < 3 * sketch_width || longest >= targets.rows()) return {};
  const Block<T> directions = principal_directions(context, targets);
  const Block<T> short_targets = project(context, targets, directions);
  const Block<T> new_queries =
      &queries == &targets ? Block<T>() : project(context, queries, directions);
  const Block<T>& short_queries = &queries == &targets ? short_targets : new_queries;
  const Block<T> short_sample = gather_rows(context, short_queries, sample);

  const NearestLists ranked = search_sample(context, short_queries, short_targets, sample, longest);
  NearestLists guesses(context, short_sample.rows(), lists.count);
  for (Index s = 0; s < short_sample.rows(); ++s)
    measure_in_full(context, queries.row(sample[s]), targets, ranked.of(s), s, guesses);
  SketchFilter<T> filter{context, queries, targets,
                         sample,  guesses, {context, short_sample.rows(), lists.count}};
  block_search(without_progress(context), short_sample, short_targets, filter);

  const double recall_of_each = (1 + recall) / 2;
  const double length =
      quantile(places_of(filter.truth, [&](Index s) { return ranked.of(s); }), recall_of_each);
  if (length > static_cast<double>(longest)) return {};

  const CellIndex<T> cells(context, short_targets);
  const double reach = cells.reach_for(context, short_sample, filter.truth, recall_of_each);
  NearestLists shortlists(context, queries.rows(),
                          std::max(lists.count, static_cast<Index>(length)), lists.group);
  cells.search(context, short_queries, reach, shortlists, [&](Node query) {
    measure_in_full(context, queries.row(query), targets, shortlists.of(query), query, lists);
  });
  return std::move(filter.truth);
}

/// Fills `lists`, and returns the share of true neighbours in those of the sample.
template <class T>
double approximate_search(const Context& context, const Block<T>& queries, const Block<T>& targets,
                          double recall, NearestLists& lists) {
  Random random(context.seed, 1);
  const std::vector<Index> sample =
      spread_sample(queries.rows(), std::min<Index>(queries.rows(), 256), random);
  std::optional<NearestLists> truth =
      search_sketches(context, queries, targets, sample, recall, lists);
  if (!truth) truth = search_rows(context, queries, targets, sample, recall, lists);

  // A query whose cells held too few targets starts again with all of them.
  std::vector<Node> short_of_neighbours;
  for (Node query = 0; query < queries.rows(); ++query) {
    if (lists.of(query).back() != NearestLists::nobody) continue;
    lists.clear(query);
    short_of_neighbours.push_back(query);
  }
  block_search(without_progress(context), queries, short_of_neighbours, targets, lists);

  const std::vector<double> places =
      places_of(*truth, [&](Index s) { return lists.of(sample[s]); });
  const auto found = std::count_if(places.begin(), places.end(),
                                   [](double place) { return std::isfinite(place); });
  return static_cast<double>(found) / static_cast<double>(places.size());
}

}  // namespace cheeger::detail
