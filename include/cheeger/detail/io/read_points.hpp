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

inline RawPoints read_point_table(const Context& context, std::string_view text,
                                  const ReadOptions& options) {
  Sample sample = sample_table(text, options);
  const auto known_header = find_point_header(sample, options);
  Table table(std::move(sample), options, known_header);
  RawPoints file{{{table.notes()}}};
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
  file.names = NodeNames(file.points.rows());
  if (columns.name < 0) return file;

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
  return file;
}

inline RawPoints points_of_array(NumberRows array, const ReadOptions& options) {
  RawPoints file{{{}, {}, NodeNames(array.rows())}, wanted_columns({}, array.cols(), options)};
  const bool all = options.columns.empty() && options.exclude.empty();
  file.points =
      all ? std::move(array) : NumberRows(array(Eigen::seqN(0, array.rows()), file.columns));
  return file;
}

inline NumberRows read_dense_matrix_market(const Context& context, std::string_view text,
                                           const ReadOptions& options) {
  const MatrixEntries entries = read_signed_entries(context, text, options);
  const auto& [rows, columns] = std::pair(entries.header.rows, entries.header.columns);
  require(rows > 0 && columns > 0, "the matrix is empty");
  require_memory(8 * static_cast<double>(rows) * static_cast<double>(columns),
                 "a dense copy of this matrix");
  NumberRows array = NumberRows::Zero(rows, columns);
  entries.for_each([&](Index i, Index j, double value) {
    array(i, j) += value;
    if (!is_finite(array(i, j)))
      fail("the repeats of entry (", i + 1, ", ", j + 1, ") overflow when added");
  });
  return array;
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

/// A constant column becomes 0.
inline void standardize(NumberRows& points) {
  const ColumnSpread spread(points, 1);
  const Eigen::RowVectorXd divisor = (spread.deviation.array() > 0).select(spread.deviation, 1);
  for (auto row : points.rowwise())
    row = (row.cwiseQuotient(spread.unit) - spread.mean).cwiseQuotient(divisor);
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

inline RawPoints read_raw_points(const Context& context, const Source& source,
                                 const ReadOptions& options) {
  constexpr unsigned for_any_points = for_points | for_missing_values;
  accept_only(options, for_any_points | for_tables, "points");
  const GraphFormat format = options.format;
  require(format == GraphFormat::automatic || format == GraphFormat::adjacency_table ||
              format == GraphFormat::matrix_market,
          remedy(options, "format"), " gives a format that holds no points");
  if (is_npy(source.bytes())) {
    accept_only(options, for_any_points, "a .npy array");
    require(format != GraphFormat::matrix_market, "this is a .npy array, and not Matrix Market");
    return points_of_array(read_npy(context, source.bytes(), options.skip_incomplete), options);
  }
  const std::string_view text = text_of(source);
  if (is_matrix_market(source, text, options)) {
    accept_only(options, for_any_points, "Matrix Market");
    return points_of_array(read_dense_matrix_market(context, text, options), options);
  }
  const std::string_view opening = format == GraphFormat::automatic ? format_by_opening(text) : "";
  require(opening.empty(), "this is ", opening, ", and no table of points");
  return read_point_table(context, text, options);
}

inline PointFile read_any_points(const Context& context, const Source& source,
                                 const ReadOptions& options) {
  RawPoints file = read_raw_points(context, source, options);
  if (options.skip_incomplete) {
    const Index skipped = keep_rows(file, [&](Index i) {
      const double* const row = &file.points(i, 0);
      return std::all_of(row, row + file.points.cols(),
                         [](double value) { return is_finite(value); });
    });
    note_skipped_rows(skipped, file.points.rows(), file);
  }
  if (options.standardize) {
    standardize(file.points);
    file.notes.emplace_back("Brought each coordinate to mean 0 and variance 1.");
  } else {
    doubt_scales(file, options);
  }
  return std::move(static_cast<PointFile&>(file));
}

}  // namespace cheeger::detail
