// The options that say what a file holds, and the advice that names them.

#include <cmath>
#include <string>

#include "io/reading.hpp"
#include "sandbox.hpp"

namespace {

TEST_CASE("Advice can be pasted into the shell") {
  const Sandbox box;
  box.write("g.csv", "source,target,Ann's calls\na,b,2\nb,c,3\n");
  const std::string error = box.run("cheeger info g.csv").err;
  const std::size_t start = error.find("--weight");
  CHECK(box.report("cheeger info g.csv " +
                   error.substr(start, error.find(" if ") - start))["total_weight"] == 5);
}

TEST_CASE("An option that does not apply is refused in the command's words") {
  const Sandbox box;
  box.write("g.mtx", cheeger::Graph(2, {{0, 1}}));
  CHECK_THAT(box.run("cheeger info g.mtx --skip-incomplete").err,
             mentions("--skip-incomplete does not apply to Matrix Market"));
}

TEST_CASE("Signed and two-mode tables") {
  const Sandbox box;
  box.write("signed.csv", ",a,b,c\na,1,0.5,-0.25\nb,0.5,1,1\nc,-0.25,1,1\n");
  CHECK_THAT(box.run("cheeger info signed.csv").err, mentions("--negative drop"));
  CHECK(box.report("cheeger info signed.csv --negative drop")["total_weight"] == 1.5);
  CHECK(box.report("cheeger info signed.csv --negative absolute")["total_weight"] == 1.75);
  box.write("clubs.csv", ",x,y\na,1,0\nb,0,1\nc,0,1\n");
  CHECK(box.run("cheeger cut clubs.csv --bipartite").out ==
        "node,cluster,side\na,0,0\nb,1,0\nc,1,0\nx,0,1\ny,1,1\n");
}

TEST_CASE("info, spectrum and evaluate take points") {
  const Sandbox box;
  box.write("p.csv", "size,mass,shelf,kind\n" + lines(40, [](int i) {
                       return cheeger::detail::message(i / 20 * 1000 + i % 5, ',', i % 7, ",s",
                                                       i % 2, ",k", i / 20);
                     }));
  const Outcome info = box.run("cheeger info p.csv --points");
  CHECK_THAT(info.out, mentions("40 points in 2 dimensions"));
  CHECK_THAT(info.err, mentions("\"size\"") && mentions("--standardize"));
  CHECK(box.report("cheeger spectrum p.csv --points -k 2")["eigenvalues"][1] ==
        Approx(0).margin(1e-9));
  CHECK_THAT(box.run("cheeger evaluate p.csv p.csv --points").err, mentions("--label-column kind"));
  auto report = box.report(
      "cheeger evaluate p.csv p.csv --points --label-column kind --truth p.csv --truth-column "
      "shelf");
  CHECK(report["edge_cut"] == 0);
  CHECK(report["adjusted_rand_index"] < 0);
}

TEST_CASE("spectrum takes a matrix and a mass as they stand") {
  const Sandbox box;
  box.write("k.txt", "2 -1\n-1 -2\n");
  CHECK(box.report("cheeger spectrum k.txt --matrix")["eigenvalues"][0] == Approx(-std::sqrt(5)));
  // det(K − λM) = 4λ² − 6λ − 5.
  box.write("m.txt", "1\n4\n");
  CHECK(box.report("cheeger spectrum k.txt --matrix --mass m.txt")["eigenvalues"][0] ==
        Approx((3 - std::sqrt(29)) / 4));
}

}  // namespace
