#include <cmath>
#include <numbers>
#include <string>
#include <vector>

#include <cheeger/cheeger.hpp>

#include "graphs.hpp"
#include "sandbox.hpp"

namespace {

TEST_CASE("cluster labels a CSV of names with no flags, and says why") {
  const Sandbox box;
  const Outcome outcome = box.run("cheeger cluster friends.csv");
  CHECK(outcome.status == 0);
  CHECK(outcome.out == friend_labels);
  CHECK_THAT(outcome.err, mentions("8 nodes and 13 edges") && mentions("k = 2 was chosen") &&
                              mentions("Verdict: clear"));
  CHECK(box.run("cheeger cluster friends.csv --quiet").err.empty());
}

TEST_CASE("cluster reports its scores") {
  const Sandbox box;
  auto report =
      box.report("cheeger cluster friends.csv -k 2 --textbook --stability 2 --embedding e.csv");
  CHECK(report["sizes"] == std::vector{4, 4});
  CHECK(report["edge_cut"] == 1);
  CHECK(report["normalized_cut"] == Approx(2.0 / 13));
  CHECK(report["modularity"] == Approx(12.0 / 13 - 0.5));
  CHECK(report["lower_bound"] <= report["normalized_cut"]);
  CHECK(report["stability"] == Approx(1));
  CHECK(report["seconds"]["read"] > 0);
  CHECK(box.read("e.csv").starts_with("node,v1,v2\nAnn,"));
  CHECK(box.report("cheeger cluster friends.csv --min-k 3 --max-k 4")["k"] >= 3);
  CHECK(box.report("cheeger cluster friends.csv --max-k 1")["k"] == 1);
}

TEST_CASE("cluster --points separates two rings") {
  const Sandbox box;
  std::string points = "x,y\n";
  std::string expected = "node,cluster\n";
  for (int i = 0; i < 200; ++i) {
    const int ring = i / 100;
    const double angle = 2 * std::numbers::pi * i / 100;
    points += cheeger::detail::message((1 + ring) * std::cos(angle), ',',
                                       (1 + ring) * std::sin(angle), '\n');
    expected += cheeger::detail::message(i + 1, ',', ring, '\n');
  }
  box.write("rings.csv", points);
  CHECK(box.run("cheeger cluster rings.csv --points -k 2 --svg rings.svg").out == expected);
  CHECK_THAT(box.read("rings.svg"), mentions("100 points"));
  CHECK_THAT(box.run("cheeger cluster rings.csv").err, mentions("--points"));
}

TEST_CASE("info says what was merged and dropped") {
  const Sandbox box;
  box.write("g.txt", "a b 1\nb a 2\nc c 1\nb d 4\n");
  CHECK_THAT(box.run("cheeger info g.txt").out,
             mentions("Merged 1") && mentions("1 self-loop") && mentions("2 components"));
  auto report = box.report("cheeger info g.txt");
  CHECK(report["nodes"] == 4);
  CHECK(report["edges"] == 2);
  CHECK(report["total_weight"] == 7);
  CHECK(report["components"] == 2);
}

TEST_CASE("spectrum gives the worked example's eigenvalues") {
  const Sandbox box;
  box.write("g.mtx", worked_example());
  CHECK(box.report("cheeger spectrum g.mtx -k 3 --vectors v.csv")["eigenvalues"][2] ==
        Approx(0.81698730));
  CHECK(box.read("v.csv").starts_with("node,v1,v2,v3\n1,0.353553"));
  CHECK(box.report("cheeger spectrum g.mtx -k 2 --laplacian combinatorial")["eigenvalues"][1] ==
        Approx(4 * 0.64644661));
  CHECK_THAT(box.run("cheeger spectrum g.mtx -k 2").out,
             mentions("index,eigenvalue,residual\n1,") && mentions("\n2,0.6464466"));
}

TEST_CASE("A solve that does not converge is exit status 3, with its result") {
  const Sandbox box;
  box.write("g.mtx", cheeger::grid_graph({70, 50}));
  const Outcome outcome =
      box.run("cheeger spectrum g.mtx -k 4 --max-iterations 1 --tolerance 1e-12 --report r.json");
  CHECK(outcome.status == 3);
  CHECK_THAT(box.read("r.json"), mentions("\"converged\": false"));
}

TEST_CASE("cut finds the worked example's cuts") {
  const Sandbox box;
  box.write("g.mtx", worked_example());
  auto sweep = box.report("cheeger cut g.mtx --textbook --svg cut.svg");
  CHECK(sweep["conductance"] == 0.375);
  CHECK(sweep["lower_bound"] == Approx(0.32322).epsilon(1e-4));
  CHECK(sweep["upper_bound"] == Approx(1.13705).epsilon(1e-4));
  CHECK_THAT(box.read("cut.svg"), mentions("lower bound, 0.323"));
  CHECK(box.report("cheeger cut g.mtx --exact --objective sparsity")["sparsity"] == 1.5);
  CHECK(box.report("cheeger cut g.mtx --objective minimum")["edge_cut"] == 4);
  CHECK(box.run("cheeger cut friends.csv").out == friend_labels);
}

TEST_CASE("partition balances nodes, or METIS's node weights") {
  const Sandbox box;
  CHECK(box.run("cheeger partition friends.csv -k 2 --part p").out == friend_labels);
  CHECK(box.read("p") == "0\n0\n0\n0\n1\n1\n1\n1\n");
  box.write("path.graph", "4 3 10\n3 2\n1 1 3\n1 2 4\n1 3\n");
  auto report = box.report("cheeger partition path.graph -k 2");
  CHECK(report["sizes"] == std::vector{1, 3});
  CHECK(report["imbalance"] == 0);
  CHECK(box.run("cheeger partition path.graph -k 4").status == 1);
}

TEST_CASE("local starts from nodes as the file names them") {
  const Sandbox box;
  const Outcome outcome = box.run("cheeger local friends.csv --from 'Hal Ray' Flo");
  CHECK(outcome.out == friend_labels);
  CHECK_THAT(outcome.err, mentions("Cluster 1, of 4 nodes"));
  CHECK_THAT(box.run("cheeger local friends.csv --from Zed").err, mentions("\"Zed\""));
}

TEST_CASE("evaluate scores what cluster wrote, whatever the names") {
  const Sandbox box;
  box.write("g.csv", "source,target\n=A1,@b\n@b,\"c,d\"\n\"c,d\",=A1\n=A1,+e\n+e,f\nf,g\ng,+e\n");
  box.write("truth.csv", "g,x\nf,x\n+e,x\n=A1,y\n@b,y\n\"c,d\",y\n");
  auto report = box.report(
      "cheeger cluster g.csv -k 2 -o found.csv && cheeger evaluate g.csv found.csv --truth "
      "truth.csv");
  CHECK(box.read("found.csv").starts_with("node,cluster\n'=A1,0\n'@b,0\n"));
  CHECK(report["conductance"] == Approx(1.0 / 7));
  CHECK(report["adjusted_rand_index"] == 1);
  CHECK(report["adjusted_mutual_information"] == 1);
}

TEST_CASE("Names stay text in pictures and reports") {
  const Sandbox box;
  box.write("g.csv", "source,target\n<script>,a&b\na&b,caf\xE9\x01\ncaf\xE9\x01,<script>\n");
  box.write("l.csv", "<script>,\"x\"\"\xE9\"\na&b,<y>\ncaf\xE9\x01,<y>\n");
  CHECK(box.report("cheeger evaluate g.csv l.csv --svg g.svg")["clusters"][1] == "<y>");
  CHECK_THAT(box.read("g.svg"), mentions("&lt;script&gt;") && mentions("a&amp;b") &&
                                    !mentions("<script") && !mentions("<y>") && !mentions("\xE9") &&
                                    !mentions("\x01"));
}

TEST_CASE("Any graph gets a small picture with real coordinates") {
  const Sandbox box;
  const cheeger::Graph graph =
      GENERATE(cheeger::path_graph(1), cheeger::path_graph(2), cheeger::Graph(5, Edges{}),
               two_cliques(1e-300), cheeger::grid_graph({100, 100}));
  box.write("g.mtx", graph);
  REQUIRE(box.run("cheeger cluster g.mtx --max-k 4 --svg g.svg").status == 0);
  CHECK_THAT(box.read("g.svg"), mentions("</svg>") && !mentions("nan") && !mentions("inf"));
  CHECK(box.read("g.svg").size() < 200000);
}

TEST_CASE("The summary stays true where sums of weights overflow") {
  const Sandbox box;
  box.write("g.csv", "a,b,1e308\nb,c,1e308\nc,d,1e308\nd,a,1e308\n");
  const std::string summary = box.run("cheeger partition g.csv -k 2").err;
  CHECK_THAT(summary, mentions("total weight over 1e+308") && mentions("50% of the edge weight") &&
                          !mentions("inf"));
}

}  // namespace
