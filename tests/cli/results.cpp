// Predictions, confidence and pieces, and the clusters of distances and sparse rows.

#include <cmath>
#include <string>
#include <vector>

#include <cheeger/cheeger.hpp>
#include <cheeger/detail/core/random.hpp>

#include "io/reading.hpp"
#include "sandbox.hpp"

namespace {

TEST_CASE("predict matches columns by name, and standardizes as the known points were") {
  using cheeger::detail::message;
  const Sandbox box;
  // Only the narrow column tells the kinds apart.
  box.write("known.csv", "name,wide,narrow,class\n" + lines(200, [](int i) {
                           return message('p', i, ',', 1000 + i * 37 % 1000, ',',
                                          i % 2 + i % 7 * 0.01, i % 2 == 0 ? ",\"a,b\"" : ",=c");
                         }));
  box.write("new.csv", "narrow,name,wide\n1.02,q,1400\n0.03,r,1500\n50,s,1500\n");
  const std::string command = "cheeger predict known.csv known.csv new.csv --standardize";
  const Outcome outcome = box.run(command);
  INFO(outcome.err);
  CHECK(outcome.out.starts_with("node,cluster,score,novelty\nq,'=c,"));
  CHECK_THAT(outcome.out, mentions("\nr,\"a,b\",") && mentions("\ns,-1,0,"));
  CHECK(box.report(command + " --max-novelty inf")["novel"] == 0);
  box.write("new.csv", "wide,narrow\n1400,1.02\n");
  CHECK_THAT(box.run(command).out, mentions("\n1,'=c,"));
  box.write("new.csv", "wide,other\n1400,1.02\n");
  CHECK_THAT(box.run(command).err, mentions("no column \"narrow\""));
  box.write("new.csv", "1,2,3\n4,5,6\n");
  CHECK_THAT(box.run(command).err, mentions("the known points have 2"));
}

TEST_CASE("--confidence adds two columns, which evaluate passes over") {
  const Sandbox box;
  REQUIRE(box.run("cheeger cluster friends.csv -k 2 --confidence -o c.csv").status == 0);
  CHECK(box.read("c.csv").starts_with("node,cluster,confidence,runner_up\nAnn,0,0.8"));
  CHECK(box.read("c.csv").ends_with(",0\n"));
  CHECK(box.report("cheeger evaluate friends.csv c.csv")["edge_cut"] == 1);
}

TEST_CASE("A table of distances is clustered as its points are") {
  using cheeger::detail::message;
  const Sandbox box;
  const auto place = [](int i) { return 40 * std::floor(i / 30.0) + 10 * std::sin(i); };
  const auto table = [&](double longest) {
    return ',' + lines(91, [&](int row) {
                   std::string line = row == 0 ? "" : message('p', row - 1);
                   for (int j = 0; j < 90; ++j) {
                     const double distance = std::abs(place(row - 1) - place(j));
                     line += row == 0             ? message(",p", j)
                             : distance < longest ? message(',', distance)
                                                  : ",";
                   }
                   return line;
                 }).substr(1);
  };
  box.write("points.csv",
            "name,x\n" + lines(90, [&](int i) { return message('p', i, ',', place(i)); }));
  box.write("full.csv", table(1000));
  box.write("gaps.csv", table(25));
  const std::string expected = box.run("cheeger cluster points.csv --points -k 3").out;
  CHECK_THAT(expected, mentions("p29,0\np30,1\n") && mentions("p59,1\np60,2\n"));
  CHECK(box.run("cheeger cluster full.csv --distances -k 3 --svg full.svg").out == expected);
  CHECK(box.run("cheeger cluster gaps.csv --distances -k 3 --neighbours 20").out == expected);
}

TEST_CASE("Sparse rows of a million columns are clustered as they are") {
  using cheeger::detail::message;
  const Sandbox box;
  box.write("rows.mtx", "%%MatrixMarket matrix coordinate real general\n3000 1000000 24000\n" +
                            lines(24000, [](int entry) {
                              const int row = entry / 8;
                              const auto word = cheeger::detail::scramble(entry) % 50;
                              return message(row + 1, ' ', 1 + row % 3 * 400000 + word, " 0.5");
                            }));
  const auto report = box.report("cheeger cluster rows.mtx --points -o c.csv --svg rows.svg");
  CHECK(report["sizes"] == std::vector{1000, 1000, 1000});
  CHECK_THAT(box.read("rows.svg"), mentions("1,000 points"));
  CHECK(box.report("cheeger predict rows.mtx c.csv rows.mtx")["novel"] == 0);
  CHECK(box.report("cheeger info rows.mtx --points --exclude 1-100")["dimensions"] == 999900);
}

TEST_CASE("partition takes shares, and says when a part is in pieces") {
  const Sandbox box;
  box.write("path.mtx", cheeger::path_graph(40));
  const auto report = box.report("cheeger partition path.mtx --shares 1,2,1 --connected");
  CHECK(report["part_weights"] == std::vector{10.0, 20.0, 10.0});
  CHECK(report["pieces"] == std::vector{1, 1, 1});
  box.write("star.mtx", cheeger::star_graph(9));
  CHECK_THAT(box.run("cheeger partition star.mtx -k 2").err, mentions("1 part is in pieces"));
  CHECK(box.run("cheeger partition path.mtx -k 2 --shares 1,2,1").status == 2);
  CHECK(box.run("cheeger partition path.mtx").status == 2);
}

}  // namespace
