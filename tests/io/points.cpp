#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

#include "catch.hpp"
#include "reading.hpp"

namespace {
using namespace cheeger;

PointFile parse_points(std::string_view text, const ReadOptions& options = {}) {
  return read_points(Source::text(text), options);
}

bool holds(const PointFile& file, const NumberRows& expected) {
  return file.points.rows() == expected.rows() && file.points.cols() == expected.cols() &&
         file.points == expected;
}

template <class Scalar>
std::string npy(const std::string& type, const std::string& order_and_shape,
                const std::vector<Scalar>& values) {
  const char order = std::endian::native == std::endian::little ? '<' : '>';
  const std::string header =
      "{'descr': '" + (order + type) + "', 'fortran_order': " + order_and_shape + ", }  \n";
  return std::string("\x93NUMPY\x01\x00", 8) + static_cast<char>(header.size()) + '\0' + header +
         std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Scalar));
}

TEST_CASE("A table of points reads the same however it was saved") {
  const std::string text = GENERATE(
      as<std::string>(),
      "1.500000000000000000e+00,-2.000000000000000000e+00\n3.0e+00,4.25e+00\n5,6\n",
      "# x y\n 1.5\t-2\n3   4.25\n\n5 6", "1,5 -2\n3 4,25\n5 6\n",
      "X;Y;\r\n1,5;-2;\r\n3;4,25;\r\n5;6;\r\n", "Survey,\nx,y\n1.5,-2\n3,4.25\n5,6\n",
      "x,y,kind\n1.5,-2,a\n3,4.25,a\n5,6,b\n", ",0,1\n0,1.5,-2\n1,3,4.25\n2,5,6\n",
      "ID,x,y\n11,1.5,-2\n12,3,4.25\n13,5,6\n", "name,2019,2020\na,1.5,-2\nb,3,4.25\nc,5,6\n");
  CAPTURE(text);
  CHECK(holds(parse_points(text), NumberRows{{1.5, -2}, {3, 4.25}, {5, 6}}));
}

TEST_CASE("Points take their names from a column of distinct text") {
  CHECK(parse_points("Oslo,1,2\n\"Rome, Italy\",3,4\n").names[1] == "Rome, Italy");
  CHECK(parse_points("x,y,city\n1,2,Oslo\n3,4,Rome\n").names[1] == "Rome");
  CHECK(parse_points("x,y,kind\n1,2,a\n3,4,a\n").names[1] == "2");
  CHECK(holds(parse_points("x,y,z\n1,2,3\n4,5,6\n", {.columns = {"z", "1"}}),
              NumberRows{{3, 1}, {6, 4}}));
  CHECK(holds(parse_points("1\n2.5\n"), NumberRows{{1}, {2.5}}));
}

TEST_CASE("Row numbers, ids and classes are no coordinates") {
  const auto table = [](const std::string& header, int start, int step) {
    return header + lines(12, [=](int i) {
             return detail::message(start + step * i, ',', i % 5, ".5,", i % 4, ',', i % 3);
           });
  };
  const NumberRows expected = parse_points(table("", 0, 1), {.columns = {"2-3"}}).points;
  CHECK(expected.row(6) == Eigen::RowVector2d(1.5, 2));
  CHECK(holds(parse_points(table("CustomerID,x,y,target\n", 100, 7)), expected));
  CHECK(holds(parse_points(table("No.,x,y,Class\n", 1, 1)), expected));
  CHECK(holds(parse_points(table("# id,x,y,label\n", 1, 3)), expected));
  CHECK(holds(parse_points(table("", 0, 1), {.exclude = {"4"}}), expected));
  CHECK(holds(parse_points(table("a,b-c,d,e\n", 0, 3), {.columns = {"b-c-"}, .exclude = {"e"}}),
              expected));
  CHECK(parse_points(table("CustomerID,x,y,target\n", 100, 7)).names[1] == "107");
  CHECK(parse_points(table("acid,x,y,z\n", 100, 7)).points.cols() == 4);
  CHECK_THROWS_WITH(parse_points(table("", 0, 1), {.columns = {"3-2"}}), mentions("backwards"));
  CHECK_THROWS_WITH(parse_points(table("", 0, 1), {.columns = {"2-9"}}), mentions("\"2-9\""));
}

TEST_CASE("Shuffled row numbers and ids are no coordinates") {
  const std::string rows = lines(
      30, [](int i) { return detail::message(7 * i % 30, ',', 11 * i * i, ',', i % 4, ",0.5"); });
  CHECK(parse_points("row,userid,x,y\n" + rows).points.cols() == 2);
}

TEST_CASE("A coordinate of a grid counts only for a while") {
  const std::string grid =
      lines(3000, [](int i) { return detail::message(i % 1000, ',', i / 1000, ",0.5"); });
  CHECK(parse_points(grid).points.cols() == 3);
}

TEST_CASE("A first row that numbers the columns is no point without a word") {
  const std::string whole =
      "0,1,2\n" + lines(12, [](int i) { return detail::message(5 + i % 3, ',', i % 4, ",9"); });
  CHECK_THROWS_WITH(parse_points(whole), mentions("ReadOptions::header = true"));
  CHECK(parse_points(whole, {.header = true}).points.rows() == 12);
  CHECK(parse_points("0,1,2\n" + lines(12, [](int i) { return detail::message(i, ".5,1.0,2.0"); }))
            .points.rows() == 12);
}

TEST_CASE("Incomplete rows can be skipped, and the others keep their numbers") {
  const PointFile file = parse_points("x,y\n1,2\n3,\nNA,5\n6,7\n", {.skip_incomplete = true});
  CHECK(holds(file, NumberRows{{1, 2}, {6, 7}}));
  CHECK(file.names[1] == "4");
  CHECK(holds(parse_points(npy<float>("f4", "False, 'shape': (2, 2)", {1, NAN, 3, 4}),
                           {.columns = {"2"}, .skip_incomplete = true}),
              NumberRows{{4}}));
  CHECK_THROWS_WITH(parse_points("x,y\n1,\n,2\n", {.skip_incomplete = true}),
                    mentions("every row"));
}

TEST_CASE("An id in capitals is no coordinate") {
  const PointFile known =
      parse_points("CUSTOMERID,X,Y\n" + lines(30, [](int i) {
                     return detail::message(1000 + 7 * i, ',', i % 4, ',', i % 5);
                   }));
  CHECK(known.headings == std::vector<std::string>{"X", "Y"});
  const PointFile fresh = read_new_points(Source::text("Y,X,CUSTOMERID\n1,2,77\n"), known);
  CHECK(holds(fresh, NumberRows{{2, 1}}));
  CHECK(fresh.names[0] == "77");
}

TEST_CASE("Sparse points are the dense ones, with repeats added and columns chosen") {
  const std::string text =
      GENERATE(as<std::string>(), "real general\n3 5 4\n1 1 2\n3 4 -1\n2 2 5\n1 1 1\n",
               "pattern symmetric\n5 5 2\n4 1\n3 3\n");
  const std::string file = "%%MatrixMarket matrix coordinate " + text;
  const PointFile sparse = parse_points(file, {.exclude = {"2"}, .keep_sparse = true});
  CHECK(sparse.points.size() == 0);
  CHECK(holds(parse_points(file, {.exclude = {"2"}}), NumberRows(sparse.sparse)));
}

TEST_CASE("A column that decides nearly all distances is named, and can be standardized") {
  const std::string text = "age,income,sex\n" + lines(12, [](int i) {
                             return detail::message(30 + i % 2 * 10, ',', i / 6 * 4, "e300,1");
                           });
  CHECK_THAT(parse_points(text).warnings.at(0), mentions("\"income\"") && mentions("standardize"));
  const PointFile file = parse_points(text, {.standardize = true});
  CHECK(file.warnings.empty());
  CHECK(file.points.row(1).isApprox(Eigen::RowVector3d(1, -1, 0)));
}

TEST_CASE("The rows of a Matrix Market matrix are points") {
  CHECK(holds(parse_points("%%MatrixMarket matrix coordinate real general\n3 2 2\n1 2 -4\n3 1 5\n"),
              NumberRows{{0, -4}, {0, 0}, {5, 0}}));
  CHECK(holds(parse_points("%%MatrixMarket matrix array real general\n3 2\n1\n2\n3\n4\n5\n6\n"),
              NumberRows{{1, 4}, {2, 5}, {3, 6}}));
}

TEST_CASE("A NumPy array of edges, either way round") {
  const ReadOptions edges{.format = GraphFormat::edge_list};
  CHECK(edges_in(npy<double>("f8", "False, 'shape': (2, 3)", {0, 1e6, 0.5, 1, 0, 2}), edges) ==
        edges_in("0 1000000 0.5\n1 0 2\n"));
  CHECK(parse(npy<std::int16_t>("i2", "False, 'shape': (2, 5)", {0, 1, 2, 3, 4, 1, 2, 3, 4, 0}),
              edges)
            .graph.edges() == 5);
}

TEST_CASE("A NumPy array of labels") {
  const std::string bytes = npy<std::int16_t>("i2", "False, 'shape': (3,)", {5, -1, 5});
  CHECK(read_labels(Source::text(bytes), NodeNames(3)).labels == Labels{{0, 1, 0}});
}

TEST_CASE("A decimal is read as the nearest double") {
  const std::string text = lines(3000, [](int i) {
    const std::string digits = std::to_string(i * 982451653LL * i).substr(0, 1 + i % 17);
    const std::size_t point = i % 7 % (digits.size() + 1);
    return (i % 2 == 0 ? "" : "-") + digits.substr(0, point) + '.' + digits.substr(point);
  });
  const NumberRows points = parse_points(text).points;
  const char* at = text.c_str();
  Index wrong = 0;
  for (const double value : points.col(0)) {
    char* end = nullptr;
    wrong += value == std::strtod(at, &end) ? 0 : 1;
    at = end;
  }
  CHECK((points.rows() == 3000 && wrong == 0));
}

TEST_CASE("A bad cell is refused by line and column") {
  const std::string cell = GENERATE(as<std::string>(), "", "NA", "nan", "inf", "about 3", "#N/A");
  CAPTURE(cell);
  CHECK_THROWS_WITH(parse_points("x,y\n1," + cell + "\n3,4\n5,6\n"),
                    mentions("line 2") && mentions("column 2"));
  CHECK_THROWS_WITH(parse_points("1," + cell + "\n3,4\n5,6\n"),
                    mentions("line 1") && mentions("column 2"));
  CHECK_THROWS_WITH(parse_points(cell + ",2\n3,4\n5,6\n"), mentions("line 1"));
  CHECK_THROWS_WITH(parse_points("1,2\n3,4\n" + cell + ",6\n"), mentions("line 3"));
}

TEST_CASE("Rows that are no points are refused") {
  CHECK_THROWS_WITH(parse_points("1 2 3\n4 5\n6 7 8\n"),
                    mentions("line 2") && mentions("column 3"));
  CHECK_THROWS_WITH(parse_points("name,x\na,1\nb,2\nTotal,3\n"), mentions("Total"));
  CHECK_THROWS_WITH(parse_points("a,b\nc,d\n"), mentions("no column holds numbers"));
}

TEST_CASE("NumPy arrays") {
  const NumberRows expected{{1, 2, 3}, {4, 5, -6}};
  CHECK(holds(parse_points(npy<double>("f8", "False, 'shape': (2, 3)", {1, 2, 3, 4, 5, -6})),
              expected));
  CHECK(holds(parse_points(npy<float>("f4", "True, 'shape': (2, 3)", {1, 4, 2, 5, 3, -6})),
              expected));
  CHECK(holds(parse_points(npy<std::int16_t>("i2", "False, 'shape': (2,)", {-7, 300})),
              NumberRows{{-7}, {300}}));
  CHECK(holds(parse_points(npy<std::uint16_t>("f2", "False, 'shape': (1, 3)", {0x3c00, 0xc100, 1})),
              NumberRows{{1, -2.5, 0x1p-24}}));
  std::string swapped = npy<std::uint16_t>("u2", "False, 'shape': (1,)", {0x0102});
  swapped[swapped.find_first_of("<>", 10)] ^= '<' ^ '>';
  CHECK(parse_points(swapped).points(0, 0) == 0x0201);
  CHECK(parse(npy<float>("f4", "False, 'shape': (2, 2)", {0, 3, 3, 0})).graph.total_weight() == 3);

  CHECK_THROWS_WITH(parse_points(npy<float>("f4", "False, 'shape': (2000000000, 9)", {1})),
                    mentions("holds 1"));
  CHECK_THROWS_WITH(parse_points(npy<float>("f4", "False, 'shape': (1, 1, 1)", {1})),
                    mentions("3 dimensions"));
  CHECK_THROWS_WITH(parse_points(npy<double>("c8", "False, 'shape': (1,)", {1})), mentions("c8"));
  CHECK_THROWS_WITH(parse_points(npy<float>("f4", "False, 'shape': (1, 2)", {1, NAN})),
                    mentions("row 1, column 2"));
}

}  // namespace
