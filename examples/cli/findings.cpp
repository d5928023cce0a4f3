// What the picture and the summary both measure and word.

#include "findings.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include <cheeger/spectrum.hpp>

#include "words.hpp"

namespace cli {

std::string printable(const std::string& text, Index longest) {
  using Json = nlohmann::json;
  const std::string valid =
      Json::parse(Json(text).dump(-1, ' ', false, Json::error_handler_t::replace));
  std::string result;
  Index length = 0;
  for (const char letter : valid) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool continues_character = (byte & 0xc0) == 0x80;
    if (!continues_character && ++length > longest) return result + "…";
    result += byte < ' ' || byte == 0x7f ? ' ' : letter;
  }
  return result;
}

double heaviest_weight(const cheeger::Graph& graph) {
  double heaviest = 0;
  graph.for_each_edge([&](Index, Index, double weight) { heaviest = std::max(heaviest, weight); });
  return heaviest > 0 ? heaviest : 1;
}

std::vector<double> relative_degrees(const cheeger::Graph& graph) {
  const double unit = heaviest_weight(graph);
  std::vector<double> degrees(graph.nodes());
  graph.for_each_edge([&](Index from, Index to, double weight) {
    degrees[from] += weight / unit;
    degrees[to] += weight / unit;
  });
  return degrees;
}

Eigen::MatrixXd spectral_positions(const cheeger::Graph& graph, const cheeger::RunControl& run) {
  if (graph.nodes() < 3) return Eigen::MatrixXd::Identity(graph.nodes(), 2);
  const cheeger::SpectrumOptions options{
      .laplacian = cheeger::Laplacian::random_walk, .tolerance = 1e-2, .run = run};
  return cheeger::laplacian_spectrum(graph, 3, options).vectors.rightCols(2);
}

}  // namespace cli
