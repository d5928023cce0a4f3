#pragma once

// Points from a table, a .npy array or Matrix Market, and what is done to them on the way in.

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include <cheeger/detail/io/formats.hpp>
#include <cheeger/detail/io/matrix_market.hpp>
#include <cheeger/detail/io/npy.hpp>
#include <cheeger/detail/io/number_table.hpp>
#include <cheeger/detail/io/point_columns.hpp>
#include <cheeger/detail/io/sparse_rows.hpp>

namespace cheeger::detail {

/// Points, with NaN for a missing value if such rows are to be skipped.
struct RawPoints : PointFile {
  std::vector<Index> columns = {};  ///< Where the file has each coordinate.
  Cells header = {};
};

/// Keeps the rows that `keep` allows, under the names or numbers that they had.
template <class Keep>
Index keep_rows(PointFile& file, const Keep& keep) {
  const Index rows = file.points.rows();
  NodeNames names;
  for (Index i = 0; i < rows; ++i) {
    if (!keep(i)) continue;
    file.points.row(names.size()) = file.points.row(i);
    names.push_back(file.names[i]);
  }
  if (names.size() == rows) return 0;
  file.points.conservativeResize(names.size(), Eigen::NoChange);
  file.names = std::move(names);
  return rows - file.points.rows();
}

/// With a header, `headings` give the coordinates if there are any.
inline void read_point_table(const Context& context, std::string_view text, const Cells& headings,
                             ReadOptions options, RawPoints& file) {
  Sample sample = sample_table(text, options);
  const auto known_header = find_point_header(sample, options);
  Table table(std::move(sample), options, known_header);
  file.notes = table.notes();
  if (!headings.empty() && table.has_headings()) {
    for (const std::string& heading : headings) {
      require(find_column(table.header(), 0, heading) >= 0, "there is no column ", shown(heading),
              ", which the known points have");
    }
    options.columns = headings;
    options.exclude.clear();
  }
  doubt_first_point(table, options, file);
  const PointColumns columns = choose_point_columns(table, options, file);
  NumberTable numbers = read_number_table(
      context, table, columns.coordinates, columns.name, [&](const Tokenizer& row, Index column) {
        return options.skip_incomplete && is_missing(row[column].text)
                   ? std::numeric_limits<double>::quiet_NaN()
                   : table.number(row, column);
      });
  file.points = std::move(numbers.values);
  file.columns = columns.coordinates;
  file.header = table.header();
  for (const Index c : file.columns) file.headings.push_back(table.heading(c));
  if (!table.has_headings() || !std::all_of(file.columns.begin(), file.columns.end(), [&](Index c) {
        return !table.heading(c).empty() && table.reference(c) == table.heading(c);
      }))
    file.headings.clear();
  file.names = NodeNames(file.points.rows());
  if (columns.name < 0) return;

  const Index last = numbers.names.size() - 1;
  const bool totals = heading_role(numbers.names[last]) == Role::total;
  require(!totals, "the last row is ", shown(numbers.names[last]),
          ", which is no point; delete it");
  if (are_distinct(numbers.names)) {
    file.names = std::move(numbers.names);
    file.notes.push_back("The names are in " + table.describe(columns.name) + ".");
  } else {
    file.notes.push_back("Left out " + table.describe(columns.name) +
                         ", which holds neither coordinates nor a different name for each point.");
  }
}

inline void take_array(NumberRows array, const ReadOptions& options, RawPoints& file) {
  file.names = NodeNames(array.rows());
  file.columns = wanted_columns({}, array.cols(), options);
  const bool all = options.columns.empty() && options.exclude.empty();
  file.points =
      all ? std::move(array) : NumberRows(array(Eigen::seqN(0, array.rows()), file.columns));
}

inline void require_finite_sum(double sum, Index row, Index column) {
  require(is_finite(sum), "the repeats of entry (", row + 1, ", ", column + 1,
          ") overflow when added");
}

inline void take_sparse_rows(const Context& context, MatrixEntries& entries,
                             const ReadOptions& options, RawPoints& file) {
  const Index rows = entries.header.rows;
  require_node_count(rows + entries.header.columns);
  const std::vector<Index> wanted = wanted_columns({}, entries.header.columns, options);
  // As nodes, the columns follow the rows.
  std::vector<Index> node_of(entries.header.columns, -1);
  for (Index c = 0; c < std::ssize(wanted); ++c) node_of[wanted[c]] = rows + c;
  Arcs arcs;
  if (entries.header.symmetric || entries.header.pattern) {
    entries.for_each([&](Index i, Index j, double value) { arcs.add(i, j, value); });
  } else {
    arcs = std::move(entries.arcs);
  }
  for (Index arc = 0; arc < arcs.size(); ++arc) {
    const Index node = arcs.to[arc] == no_node ? -1 : node_of[arcs.to[arc]];
    arcs.to[arc] = node < 0 ? arcs.from[arc] : static_cast<Node>(node);
  }
  const Csr sums = assemble_rows(context, rows + std::ssize(wanted), arcs, Direction::as_given);
  for (Index i = 0; i < rows; ++i)
    sums.for_each_neighbour(
        i, [&](Node j, double sum) { require_finite_sum(sum, i, wanted[j - rows]); });
  copy_rows(sums, rows, std::ssize(wanted), rows, file.sparse);
  file.names = NodeNames(rows);
}

inline void read_matrix_market_points(const Context& context, std::string_view text,
                                      const ReadOptions& options, RawPoints& file) {
  MatrixEntries entries = read_signed_entries(context, text, options);
  const auto& [rows, columns] = std::pair(entries.header.rows, entries.header.columns);
  require(rows > 0 && columns > 0, "the matrix is empty");
  if (options.keep_sparse && !options.standardize && 2 * entries.header.entries < rows * columns)
    return take_sparse_rows(context, entries, options, file);
  require_memory(8 * static_cast<double>(rows) * static_cast<double>(columns),
                 "a dense copy of this matrix");
  NumberRows array = NumberRows::Zero(rows, columns);
  entries.for_each(
      [&](Index i, Index j, double value) { require_finite_sum(array(i, j) += value, i, j); });
  take_array(std::move(array), options, file);
}

/// Each column's mean and standard deviation, in a unit of its own so that no square overflows.
struct ColumnSpread {
  Eigen::RowVectorXd unit;
  Eigen::RowVectorXd mean;
  Eigen::RowVectorXd deviation;

  /// Of every `step`th row.
  ColumnSpread(const NumberRows& points, Index step)
      : unit(Eigen::RowVectorXd::Constant(points.cols(), std::numeric_limits<double>::min())),
        mean(Eigen::RowVectorXd::Zero(points.cols())),
        deviation(mean) {
    const auto count = static_cast<double>(chunk_count(points.rows(), step));
    for (Index i = 0; i < points.rows(); i += step) unit = unit.cwiseMax(points.row(i).cwiseAbs());
    for (Index i = 0; i < points.rows(); i += step) mean += points.row(i).cwiseQuotient(unit);
    mean /= count;
    for (Index i = 0; i < points.rows(); i += step)
      deviation += (points.row(i).cwiseQuotient(unit) - mean).cwiseAbs2();
    deviation = (deviation / count).cwiseSqrt();
  }
};

/// By the file's means and deviations. A constant column becomes 0.
inline void standardize(PointFile& file) {
  for (Index i = 0; i < file.points.rows(); ++i) {
    for (Index j = 0; j < file.points.cols(); ++j) {
      const double half = file.deviations[j] / 2;  // Of halves, no difference overflows.
      file.points(i, j) = half > 0 ? (file.points(i, j) / 2 - file.means[j] / 2) / half : 0;
    }
  }
}

/// A column's share of the variance is its share of the mean squared distance.
inline void doubt_scales(RawPoints& file, const ReadOptions& options) {
  constexpr double nearly_all = 0.95;
  constexpr Index rows_sampled = 1000;
  if (file.points.cols() < 2 || file.points.rows() < 2 * rows_for_a_pattern) return;
  const ColumnSpread spread(file.points, 1 + file.points.rows() / rows_sampled);
  const Eigen::RowVectorXd variances =
      spread.deviation.cwiseProduct(spread.unit / spread.unit.maxCoeff()).cwiseAbs2();
  Index widest = 0;
  if (variances.maxCoeff(&widest) <= nearly_all * variances.sum()) return;
  file.warnings.push_back(message(
      "Nearly all distances are decided by ", describe_column(file.header, file.columns[widest]),
      ", which has ", static_cast<int>(100 * variances[widest] / variances.sum()),
      "% of the variance; to give the columns equal weight, use ",
      remedy(options, "standardize", "true"), ", or to leave it out ",
      remedy(options, "exclude", column_reference(file.header, file.columns[widest])), "."));
}

inline void read_raw_points(const Context& context, const Source& source, const Cells& headings,
                            const ReadOptions& options, RawPoints& file) {
  constexpr unsigned for_any_points = for_points | for_missing_values;
  accept_only(options, for_any_points | for_tables, "points");
  const GraphFormat format = options.format;
  require(format == GraphFormat::automatic || format == GraphFormat::adjacency_table ||
              format == GraphFormat::matrix_market,
          remedy(options, "format"), " gives a format that holds no points");
  if (is_npy(source.bytes())) {
    accept_only(options, for_any_points, "a .npy array");
    require(format != GraphFormat::matrix_market, "this is a .npy array, and not Matrix Market");
    return take_array(read_npy(context, source.bytes(), options.skip_incomplete), options, file);
  }
  const std::string_view text = text_of(source);
  if (is_matrix_market(source, text, options)) {
    accept_only(options, for_any_points, "Matrix Market");
    return read_matrix_market_points(context, text, options, file);
  }
  const std::string_view opening = format == GraphFormat::automatic ? format_by_opening(text) : "";
  require(opening.empty(), "this is ", opening, ", and no table of points");
  read_point_table(context, text, headings, options, file);
}

/// `known` is null, or else the points that these must match.
inline PointFile read_any_points(const Context& context, const Source& source,
                                 const PointFile* known, const ReadOptions& options) {
  RawPoints file;
  read_raw_points(context, source, known != nullptr ? known->headings : Cells(), options, file);
  if (options.skip_incomplete && file.points.size() > 0) {
    const Index skipped = keep_rows(file, [&](Index i) {
      const double* const row = &file.points(i, 0);
      return std::all_of(row, row + file.points.cols(),
                         [](double value) { return is_finite(value); });
    });
    note_skipped_rows(skipped, file.points.rows(), file);
  }
  if (known != nullptr) {
    require(file.table().cols() == known->table().cols(), "the number of coordinates is ",
            file.table().cols(), ", and the known points have ", known->table().cols(),
            "; to choose them, use ", remedy(options, "columns"));
    file.means = known->means;
    file.deviations = known->deviations;
    if (file.means.size() > 0) standardize(file);
  } else if (options.standardize) {
    const ColumnSpread spread(file.points, 1);
    file.means = spread.mean.cwiseProduct(spread.unit);
    file.deviations = spread.deviation.cwiseProduct(spread.unit);
    standardize(file);
    file.notes.emplace_back("Brought each coordinate to mean 0 and variance 1.");
  } else {
    doubt_scales(file, options);
  }
  return std::move(static_cast<PointFile&>(file));
}

}  // namespace cheeger::detail
