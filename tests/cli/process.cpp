#include <set>
#include <string>

#include <cheeger/cheeger.hpp>

#include "sandbox.hpp"

namespace {

TEST_CASE("Help and version") {
  const Sandbox box;
  CHECK_THAT(box.run("cheeger --help").out, mentions("Examples:") && mentions("partition"));
  CHECK_THAT(box.run("cheeger cluster --help").out, mentions("--points") && mentions("Example:"));
  CHECK(box.run("cheeger --version").out == "cheeger " + std::string(cheeger::version) + "\n");
}

TEST_CASE("Bad usage is exit status 2") {
  const std::string arguments =
      GENERATE(as<std::string>(), "", "frobnicate friends.csv", "cluster",
               "cluster friends.csv -k 0", "cluster friends.csv -k two",
               "cluster friends.csv -k 2 --max-k 3", "cluster friends.csv --format dot",
               "cluster friends.csv --metric cosine", "partition friends.csv",
               "cut friends.csv --exact --textbook", "cluster friends.csv -o x --svg ./x",
               "evaluate - -", "partition friends.csv -k 0x2", "info friends.csv --standardize",
               "spectrum friends.csv --mass friends.csv", "spectrum friends.csv -o x.graphml");
  CAPTURE(arguments);
  const Outcome outcome = Sandbox().run("cheeger " + arguments);
  CHECK(outcome.status == 2);
  CHECK(outcome.out.empty());
}

TEST_CASE("Bad input is exit status 1, and leaves the outputs as they were") {
  const Sandbox box;
  box.write("bad.txt", "0 1\n2\n3 4\n");
  box.write("old.csv", "old");
  const Outcome outcome = box.run("cheeger cluster bad.txt -o old.csv --report r.json");
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, mentions("bad.txt: line 2"));
  CHECK(box.read("old.csv") == "old");
  CHECK(box.files() == std::set<std::string>{"bad.txt", "friends.csv", "old.csv"});
  CHECK(box.run("cheeger cluster friends.csv -k 9").status == 1);
  CHECK(box.run("cheeger info missing.csv").status == 1);
  CHECK(box.run("cheeger info .").status == 1);
}

TEST_CASE("Input may be gzipped or piped") {
  const Sandbox box;
  CHECK(box.run("gzip <friends.csv >f.gz; cheeger cluster f.gz").out == friend_labels);
  CHECK(box.run("cat f.gz | cheeger cluster -").out == friend_labels);
  CHECK(box.run("cheeger cluster - <friends.csv").out == friend_labels);
  box.write("cut.gz", box.read("f.gz").substr(0, 70));
  CHECK_THAT(box.run("cheeger cluster cut.gz").err, mentions("cut short"));
  CHECK(box.report("echo Ann,Zed | gzip >>f.gz; cheeger info f.gz")["edges"] == 14);
  CHECK_THAT(box.run("echo Bob,Zed >>f.gz; cheeger info f.gz").err, mentions("8 bytes"));
}

TEST_CASE("Arguments stay as typed") {
  const Sandbox box;
  box.write("g.mtx", cheeger::path_graph(20));
  CHECK(box.report("cheeger partition g.mtx -k 010")["k"] == 10);
  CHECK(box.report("cheeger cluster g.mtx -k 010 --seed 011")["seed"] == 11);
  box.write("g.csv", "source,target\n[a],b\nb,c\nc,[a]\nc,d\nd,e\ne,a\na,d\n");
  CHECK_THAT(box.run("cheeger local g.csv --from '[a]' b").err, mentions("the one around [a] and"));
}

TEST_CASE("A descriptor that the shell opened is written where it stands") {
  const Sandbox box;
  const std::string name =
      GENERATE(as<std::string>(), "/dev/stdout", "/dev/fd/1", "/dev/fd/3", "log");
  const std::string mode = GENERATE(as<std::string>(), ">", ">>");
  CAPTURE(name, mode);
  CHECK(box.run("(echo before; cheeger cut friends.csv -o " + name + " 3>&1; echo after) " + mode +
                "log")
            .status == 0);
  CHECK(box.read("log") == "before\n" + std::string(friend_labels) + "after\n");
}

TEST_CASE("An output keeps its links, its owner and its permissions") {
  const Sandbox box;
  CHECK(box.run("ln -s new.csv link; cheeger cut friends.csv -o link && test -L link").status == 0);
  CHECK(box.read("new.csv") == friend_labels);
  CHECK(box.run("echo old >a; ln a b; cheeger cut friends.csv -o a").status == 0);
  CHECK(box.read("b") == friend_labels);
  // Only root can give a file away.
  CHECK(box.run("echo old >c; chmod 640 c; chown 1:1 c; owner() { ls -ln c | awk '{print $1, $3, "
                "$4}'; }; "
                "before=$(owner); cheeger cut friends.csv -o c && test \"$before\" = \"$(owner)\"")
            .status == 0);
}

TEST_CASE("An input is never overwritten") {
  const Sandbox box;
  const std::string before = box.read("friends.csv");
  CHECK(box.run("cheeger cluster friends.csv -o ./friends.csv").status == 2);
  CHECK(box.run("ln -s friends.csv link; cheeger cluster friends.csv --svg link").status == 2);
  CHECK(box.run("cheeger cluster - --report friends.csv <friends.csv").status == 2);
  CHECK(box.run("cheeger cluster friends.csv -o /dev/fd/1 >>friends.csv").status == 2);
  CHECK(box.read("friends.csv") == before);
}

TEST_CASE("A failed write is exit status 1, and leaves no part of a file") {
  const Sandbox box;
  CHECK(box.run("cheeger cluster friends.csv -o nowhere/x.csv").status == 1);
  CHECK(box.run("cheeger cluster friends.csv >&-").status == 1);
  const Outcome outcome = box.run("ulimit -f 1; cheeger cluster friends.csv -o x.csv --svg x.svg");
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, mentions("cannot write x.svg"));
  CHECK(box.files() == std::set<std::string>{"friends.csv"});
}

TEST_CASE("An interrupt leaves no part of a file") {
  const Sandbox box;
  // The labels are drafted first; the report then waits for a reader that never comes.
  const Outcome outcome = box.run(
      "mkfifo pipe; \"$cheeger\" cluster friends.csv -o x.csv --report pipe & "
      "for i in $(seq 600); do ls -A | grep -q '^.cheeger' && break; sleep 0.05; done; "
      "kill -INT $!; wait $!");
  CHECK(outcome.status == 130);
  CHECK(box.files() == std::set<std::string>{"friends.csv", "pipe"});
}

TEST_CASE("The labels are the same at any thread count") {
  const Sandbox box;
  box.write("g.mtx", cheeger::grid_graph({90, 60}));
  const Outcome one = box.run("cheeger cluster g.mtx -k 5 --threads 1");
  CHECK(one.out.starts_with("node,cluster\n1,0\n"));
  CHECK(box.run("cheeger cluster g.mtx -k 5 --threads 3").out == one.out);
}

TEST_CASE("A header that claims two billion nodes is refused under a 2 GB cap") {
  const Sandbox box;
  // AddressSanitizer cannot start under a cap.
  if (box.run("ulimit -v 2000000 && cheeger --version").status != 0) return;
  box.write("g.mtx",
            "%%MatrixMarket matrix coordinate pattern symmetric\n2000000000 2000000000 1\n2 1\n");
  box.write("g.graph", "2000000000 1\n2\n1\n");
  for (const std::string file : {"g.mtx", "g.graph"}) {
    const Outcome outcome = box.run("ulimit -v 2000000; cheeger cluster " + file);
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err, mentions("2000000000 nodes"));
  }
}

}  // namespace
