#pragma once

// From the numbers of a file to weights: negative ones, distances, and the choice among attributes.

#include <algorithm>
#include <cmath>
#include <string>

#include <cheeger/detail/graph/assemble.hpp>
#include <cheeger/detail/io/distances.hpp>
#include <cheeger/detail/io/headings.hpp>
#include <cheeger/detail/io/remedy.hpp>

namespace cheeger::detail {

/// Both ends of a slot that no row has filled.
inline constexpr Node no_node = -1;

/// Does to the weights what the options ask, and returns whether they asked for anything.
inline bool reweigh(const Context& context, Arcs& arcs, const ReadOptions& options,
                    GraphFile& file) {
  const bool distances = options.distances.value_or(false);
  if (distances && (arcs.weights.empty() || options.unweighted)) {
    fail(remedy(options, "distances"), " needs a number for each edge, and none was read");
  }
  if (arcs.weights.empty() || (refuses_negative(options) && !distances)) return false;
  Index negative = 0;
  for (Index arc = 0; arc < arcs.size(); ++arc) {
    double& weight = arcs.weights[arc];
    if (weight < 0) ++negative;
    if (weight < 0 && options.negative == Negative::drop) arcs.from[arc] = arcs.to[arc] = no_node;
    weight = options.unweighted && weight != 0 ? 1 : std::abs(weight);
  }
  if (negative > 0 && options.negative != Negative::refuse) {
    file.notes.push_back(
        message(options.negative == Negative::drop ? "Dropped " : "Took the size of ", negative,
                negative == 1 ? " negative entry." : " negative entries."));
  }
  if (distances) {
    const Csr pairs = longest_arcs(context, file.names.size(), arcs);
    arcs = affinities_of(pairs);
    tabulate_distances(pairs, file.distances);
  }
  return true;
}

/// Which of the edges' attributes holds the weight, or nothing. `numeric` are those that hold
/// numbers.
inline std::string choose_weight_attribute(const Cells& all, const Cells& numeric,
                                           const ReadOptions& options, Remarks& remarks) {
  if (options.unweighted) return "";
  Index place = options.weight.empty() ? -1 : find_column(all, 0, options.weight);
  if (!options.weight.empty() && place < 0) {
    fail(remedy(options, "weight"), " is ", shown(options.weight),
         ", and no edge has that attribute");
  }
  std::string chosen = place >= 0 ? all[place] : "";
  if (chosen.empty() && options.distances == true && (place = find_weight(numeric, true)) >= 0)
    chosen = numeric[place];
  // A bad value under this name is an error, and no reason to look elsewhere.
  if (chosen.empty() && (place = find_column(all, 0, "weight")) >= 0) chosen = all[place];
  if (chosen.empty() && (place = find_weight(numeric, false)) >= 0) chosen = numeric[place];
  if (!chosen.empty()) {
    remarks.notes.push_back("Edges are weighted by their attribute " + shown(chosen) + ".");
    return chosen;
  }
  for (const std::string& name : numeric) {
    if (heading_role(name) != Role::unknown && heading_role(name) != Role::weight) continue;
    remarks.warnings.push_back(message("The edges' attribute ", shown(name),
                                       " was not used; if it is their weight, use ",
                                       remedy(options, "weight", name), "."));
    break;
  }
  return "";
}

}  // namespace cheeger::detail
