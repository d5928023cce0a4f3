// The picture: the graph or the points by cluster, beside the spectrum or the sweep.

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <string>
#include <vector>

#include "svg.hpp"

namespace cli {
namespace {

using cheeger::Labels;
/// The nodes of each cluster.
using Groups = std::vector<std::vector<Index>>;

constexpr Index most_nodes = 1500;
constexpr Index most_edges = 12000;
constexpr Index most_points = 6000;

/// Moves and scales positions into a panel, alike in both directions.
void fit(Positions& places, const Box& panel, double margin) {
  const Eigen::Array2d low = places.colwise().minCoeff().cast<double>();
  const Eigen::Array2d high = places.colwise().maxCoeff().cast<double>();
  const double scale = (panel.width - 2 * margin) / std::max((high - low).maxCoeff(), 1e-30);
  const Eigen::Array2d middle = (low + high) / 2;
  for (Index i = 0; i < places.rows(); ++i) {
    places(i, 0) = static_cast<float>(panel.x(0.5) + scale * (places(i, 0) - middle[0]));
    places(i, 1) = static_cast<float>(panel.y(0.5) - scale * (places(i, 1) - middle[1]));
  }
}

double dot_radius(Index dots) {
  return std::clamp(28 / std::cbrt(static_cast<double>(dots)), 1.4, 9.0);
}

/// Names the nodes, best connected first, wherever a name covers no other.
void name_nodes(Svg& svg, const Box& panel, const Findings& findings, const Positions& places) {
  const Index n = places.rows();
  if (n > (findings.names.numbered() ? 40 : 400)) return;
  std::vector<Index> order(n);
  std::iota(order.begin(), order.end(), 0);
  const std::vector<double> degrees = relative_degrees(findings.graph);
  if (!degrees.empty()) {
    std::stable_sort(order.begin(), order.end(),
                     [&](Index a, Index b) { return degrees[a] > degrees[b]; });
  }
  order.resize(std::min<Index>(n, 40));
  std::vector<Box> taken;
  for (const Index node : order) {
    const std::string name = printable(findings.names[node], 18);
    const double width = 6.5 * static_cast<double>(std::min<std::size_t>(name.size(), 24)) + 4;
    const double left =
        std::clamp(places(node, 0) - width / 2, panel.left - 12, panel.right() + 12 - width);
    const Box box{left, places(node, 1) - dot_radius(n) - 14, width, 13};
    const auto overlaps = [&](const Box& other) {
      return box.left < other.right() && other.left < box.right() && box.top < other.bottom() &&
             other.top < box.bottom();
    };
    if (std::any_of(taken.begin(), taken.end(), overlaps)) continue;
    taken.push_back(box);
    svg.text(box.x(0.5), box.bottom() - 2, name,
             {"middle", "white", 11, "stroke='white' stroke-width='3' opacity='0.8'"});
    svg.text(box.x(0.5), box.bottom() - 2, name, {"middle", ink, 11});
  }
}

std::string draw_graph(Svg& svg, const Box& panel, const Findings& findings, const Labels& labels,
                       const cheeger::RunControl& run) {
  const cheeger::Graph& graph = findings.graph;
  Positions places = lay_out(graph, labels, run);
  fit(places, panel, 26);
  const double opacity =
      std::clamp(12 / std::sqrt(static_cast<double>(graph.edges()) + 1), 0.2, 0.8);
  std::map<int, Svg> paths;  // By cluster; −1 for the edges between clusters.
  graph.for_each_edge([&](Index from, Index to, double /*weight*/) {
    const Eigen::Array2d a = places.row(from).cast<double>();
    const Eigen::Array2d b = places.row(to).cast<double>();
    paths[labels[from] == labels[to] ? labels[from] : -1].add('M', a[0], ' ', a[1], 'L', b[0], ' ',
                                                              b[1]);
  });
  for (const auto& [cluster, path] : paths) {
    svg.add("<path fill='none' opacity='", opacity, "' stroke='",
            cluster < 0 ? "#888888" : colour_of(cluster), "' d='", path.markup(), "'/>\n");
  }
  svg.add("<g stroke='white' stroke-width='", dot_radius(graph.nodes()) / 6, "'>\n");
  for (Index node = 0; node < graph.nodes(); ++node) {
    svg.marker(places(node, 0), places(node, 1), dot_radius(graph.nodes()), labels[node],
               findings.names[node]);
  }
  svg.add("</g>\n");
  name_nodes(svg, panel, findings, places);
  return paths.contains(-1) ? "The graph; grey edges join different clusters" : "The graph";
}

std::string draw_points(Svg& svg, const Box& panel, const Findings& findings,
                        const Groups& clusters) {
  const Index n = findings.points.rows();
  std::vector<Index> rows(n);
  std::iota(rows.begin(), rows.end(), 0);
  if (n > most_points) {  // A share of each cluster, and enough of a small one to show.
    rows.clear();
    for (Index c = 0; c < std::ssize(clusters); ++c) {
      const Index size = std::ssize(clusters[c]);
      const Index shown =
          std::min(size, std::max(size * most_points / n, 1000 / (std::ssize(clusters) + 20)));
      for (Index i = 0; i < shown; ++i) rows.push_back(clusters[c][i * size / shown]);
    }
    Random random(0);  // Shuffled, so that no cluster is drawn over the others.
    for (std::size_t left = rows.size(); left > 1; --left) {
      std::swap(rows[left - 1],
                rows[static_cast<std::size_t>(random.uniform() * static_cast<double>(left))]);
    }
  }
  Positions places = project(findings.points, rows);
  fit(places, panel, 22);
  svg.rectangle(panel, "none", "stroke='#e4e4e4'");
  for (Index i = 0; i < std::ssize(rows); ++i) {
    svg.marker(places(i, 0), places(i, 1), dot_radius(std::ssize(rows)), findings.labels[rows[i]],
               n <= most_nodes ? findings.names[rows[i]] : "");
  }
  if (!findings.names.numbered() && n <= 40) name_nodes(svg, panel, findings, places);
  return (n > most_points ? "A sample of the points" : "The points") +
         std::string(findings.points.cols() > 2 ? ", on their two principal axes" : "");
}

/// The adjacency matrix with its nodes in order of cluster, darker where more weight lies.
std::string draw_density(Svg& svg, const Box& panel, const cheeger::Graph& graph,
                         const Labels& labels, const Groups& clusters) {
  const Index n = graph.nodes();
  const Index cells = std::min<Index>(n, 110);
  std::vector<Index> order;
  for (const auto& members : clusters) order.insert(order.end(), members.begin(), members.end());
  std::vector<std::uint8_t> cell_of(n);
  for (Index rank = 0; rank < n; ++rank)
    cell_of[order[rank]] = static_cast<std::uint8_t>(rank * cells / n);
  Eigen::ArrayXXd weight = Eigen::ArrayXXd::Zero(cells, cells);
  const double unit = heaviest_weight(graph);
  graph.for_each_edge(
      [&](Index from, Index to, double w) { weight(cell_of[to], cell_of[from]) += w / unit; });
  weight += weight.transpose().eval();
  const auto cluster_at = [&](Index cell) {
    return labels[order[(2 * cell + 1) * n / (2 * cells)]];
  };

  constexpr int shades = 10;
  constexpr double decades = 3;
  const double heaviest = weight.maxCoeff();
  std::map<std::pair<std::string, int>, std::string> paths;  // By colour and shade.
  for (Index row = 0; row < cells; ++row) {
    for (Index column = 0; column < cells; ++column) {
      if (weight(column, row) == 0) continue;
      const double darkness =
          std::max(0.0, 1 + std::log10(weight(column, row) / heaviest) / decades);
      const int shade = std::max(1, static_cast<int>(std::lround(shades * darkness * darkness)));
      const char* const colour =
          cluster_at(row) == cluster_at(column) ? colour_of(cluster_at(row)) : grey;
      paths[{colour, shade}] += message('M', column, ' ', row, "h1v1h-1z");
    }
    // Strips along the top and the side show the clusters.
    paths[{colour_of(cluster_at(row)), shades}] +=
        message('M', row, " -3h1v2h-1zM-3 ", row, "h2v1h-2z");
  }
  svg.add("<svg x='", panel.left, "' y='", panel.top, "' width='", panel.width, "' height='",
          panel.height, "' viewBox='-3 -3 ", cells + 3, ' ', cells + 3,
          "' shape-rendering='crispEdges'>\n");
  for (const auto& [look, path] : paths) {
    svg.add("<path fill='", look.first, "' opacity='", 1.0 * look.second / shades, "' d='", path,
            "'/>\n");
  }
  svg.add("</svg>\n");
  return std::ssize(clusters) > 1
             ? "The adjacency matrix in order of cluster; grey is weight between clusters"
             : "The adjacency matrix; darker is heavier";
}

/// Returns the level below it.
double draw_legend(Svg& svg, const Box& area, const Findings& findings, const Groups& clusters) {
  constexpr Index most_entries = 32;
  const Index shown = std::ssize(clusters) < 2 ? 0 : std::min(std::ssize(clusters), most_entries);
  double x = area.left;
  double y = area.top;
  for (Index c = 0; c < shown; ++c) {
    std::string entry = message(
        findings.cluster_names.empty() ? message(c) : printable(findings.cluster_names[c], 16),
        ": ", counted(std::ssize(clusters[c]), findings.points.size() > 0 ? "point" : "node"));
    if (c + 1 == shown && shown < std::ssize(clusters))
      entry += message(", and ", grouped(std::ssize(clusters) - shown), " more clusters");
    const double width = 34 + 6.6 * static_cast<double>(entry.size());
    if (x + width > area.right()) {
      x = area.left;
      y += 20;
    }
    svg.marker(x + 6, y - 4, 5, c);
    svg.text(x + 17, y, entry);
    x += width;
  }
  return shown > 0 ? y + 20 : y - 8;
}

}  // namespace

void draw(std::ostream& out, const Findings& findings, const cheeger::RunControl& run) {
  const Index n = findings.names.size();
  const Labels labels = findings.labels.size() > 0 ? findings.labels : Labels::Zero(n);
  Groups clusters(n > 0 ? labels.maxCoeff() + 1 : 0);
  for (Index node = 0; node < n; ++node) clusters[labels[node]].push_back(node);
  const Box left{24, 72, 520, 520};
  const Box right{left.right() + 36, left.top, 460, left.height};
  Svg svg;
  svg.text(left.left, 32, printable(findings.title, 100), {"start", ink, 17, "font-weight='bold'"});

  std::string caption = "The graph is empty";
  if (findings.points.size() > 0) {
    caption = draw_points(svg, left, findings, clusters);
  } else if (n > most_nodes || findings.graph.edges() > most_edges) {
    caption = draw_density(svg, left, findings.graph, labels, clusters);
  } else if (n > 0) {
    caption = draw_graph(svg, left, findings, labels, run);
  }
  svg.text(left.left, left.top - 14, caption, {"start", grey});
  const bool chart = findings.sweep || findings.eigenvalues.size() > 0;
  if (chart) {
    caption = findings.sweep ? draw_sweep(svg, right, *findings.sweep)
                             : draw_spectrum(svg, right, findings.eigenvalues, findings.gap_after);
    svg.text(right.left + 20, right.top - 14, caption, {"start", grey});
  }
  const double width = (chart ? right : left).right() + 24;
  const double height =
      draw_legend(svg, {left.left, left.bottom() + 28, width - 48, 0}, findings, clusters);
  out << message("<svg xmlns='http://www.w3.org/2000/svg' width='", width, "' height='", height,
                 "' viewBox='0 0 ", width, ' ', height,
                 "' font-family='Helvetica, Arial, sans-serif'>\n")
      << "<rect width='100%' height='100%' fill='white'/>\n"
      << svg.markup() << "</svg>\n";
}

}  // namespace cli
