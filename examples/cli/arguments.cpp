#include <algorithm>
#include <climits>
#include <map>
#include <memory>
#include <string>

#include <CLI/CLI.hpp>

#include <cheeger/detail/core/version.hpp>
#include <cheeger/detail/io/numbers.hpp>

#include "request.hpp"

namespace cli {
namespace {

const char* const examples = R"(Examples:
  cheeger cluster friends.csv --svg friends.svg    find clusters, and draw them
  cheeger cluster table.csv --points -k 3          cluster the rows of a table
  cheeger cut roads.mtx -o sides.csv               the best two-way cut
  cheeger partition mesh.graph -k 16               16 parts of equal size
  cheeger local friends.csv --from Ann             the cluster around one node
  cheeger evaluate friends.csv mine.csv --truth known.csv

Labels go to standard output as CSV, and a summary to standard error.
Exit status: 0 done, 1 bad input or a failed write, 2 bad usage, 3 not converged.
`cheeger COMMAND --help` lists a command's options.)";

/// Shows an option's value, and leaves out which options it needs or excludes.
class PlainHelp : public CLI::Formatter {
  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_expected_min() > 0 ? " " + option->get_type_name() : "";
  }
};

const CLI::Validator& positive() {
  static const CLI::Validator validator = CLI::Range(1, INT_MAX).description("");
  return validator;
}

/// An option that takes one of some words, each of which stands for a value.
template <class Target, class Value>
CLI::Option* add_choice(CLI::App& app, const std::string& name, Target& target,
                        const std::map<std::string, Value>& values, const std::string& help) {
  const auto choose = [&target, values, name](const std::string& word) {
    if (!values.contains(word)) throw UsageError(name + " cannot be \"" + word + "\"");
    target = values.at(word);
  };
  return app.add_option_function<std::string>(name, choose, help)->type_name("WORD");
}

void add_reading_options(CLI::App& app, cheeger::ReadOptions& read) {
  using cheeger::GraphFormat;
  const std::map<std::string, GraphFormat> formats{
      {"auto", GraphFormat::automatic},       {"edges", GraphFormat::edge_list},
      {"edgelist", GraphFormat::edge_list},   {"csv", GraphFormat::edge_list},
      {"mtx", GraphFormat::matrix_market},    {"metis", GraphFormat::metis},
      {"dense", GraphFormat::adjacency_table}};
  const std::map<std::string, char> separators{
      {"comma", ','}, {",", ','},     {"semicolon", ';'}, {";", ';'}, {"tab", '\t'},
      {"\t", '\t'},   {"space", ' '}, {" ", ' '},         {"|", '|'}, {":", ':'}};
  const std::map<std::string, char> marks{{".", '.'}, {"point", '.'}, {",", ','}, {"comma", ','}};
  for (CLI::Option* option :
       {add_choice(app, "--format", read.format, formats, "edges, mtx, metis or dense"),
        add_choice(app, "--separator", read.separator, separators,
                   "comma, semicolon, tab, space, | or :"),
        add_choice(app, "--decimal", read.decimal, marks,
                   "point or comma; the other may group thousands"),
        app.add_flag_callback(
            "--header", [&] { read.header = true; }, "The table starts with a header"),
        app.add_flag_callback(
               "--no-header", [&] { read.header = false; }, "It does not")
            ->excludes("--header"),
        app.add_option_function<std::string>(
               "--comments", [&](const std::string& text) { read.comments = text; },
               "What starts a comment line (#%), or '' for nothing")
            ->type_name("MARKS"),
        app.add_option("--source", read.source, "One end of an edge, by name or number")
            ->type_name("COLUMN"),
        app.add_option("--target", read.target, "The other end")->type_name("COLUMN"),
        app.add_option("--weight", read.weight, "The weight")->type_name("COLUMN"),
        app.add_flag("--unweighted", read.unweighted, "Leave an edge list's weights unread")
            ->excludes("--weight")}) {
    option->group("Reading (found from the file unless given)");
  }
}

CLI::Option* add_output(CLI::App& app, const std::string& name, std::string& path,
                        const std::string& help) {
  const auto named = [](const std::string& text) {
    return text.empty() ? "needs a file name" : "";
  };
  return app.add_option(name, path, help)
      ->type_name("FILE")
      ->check(named)
      ->group("Output (- is standard output)");
}

CLI::App& add_command(CLI::App& app, Request& request, const std::string& name,
                      const std::string& job, const std::string& example) {
  CLI::App& command = *app.add_subcommand(name, job);
  command.footer("Example:\n  cheeger " + name + " " + example);
  command.add_option("FILE", request.file, "The input, which may be gzipped; - is standard input")
      ->required()
      ->type_name("");
  command.add_option("--seed", request.run.seed, "For the random choices (0)")->type_name("N");
  command
      .add_option("--threads", request.run.threads,
                  "All cores unless given; never changes the result")
      ->check(CLI::Range(0, INT_MAX).description(""))
      ->type_name("N");
  command.add_flag("-q,--quiet", request.quiet, "No summary and no progress bar");
  add_output(command, "-o,--output", request.out.table, "The result, instead of standard output");
  add_output(command, "--report", request.out.report, "Every figure, as JSON");
  add_output(command, "--svg", request.out.svg, "A picture");
  add_reading_options(command, request.read);
  return command;
}

template <class Number>
CLI::Option* add_optional(CLI::App& app, const std::string& name, std::optional<Number>& target,
                          const std::string& help) {
  return app
      .add_option_function<Number>(
          name, [&](Number value) { target = value; }, help)
      ->type_name("N");
}

void add_words(CLI::App& app, const std::string& name, std::string& target,
               const std::vector<std::string>& words, const std::string& help) {
  app.add_option(name, target, help)
      ->check(CLI::IsMember(words).description(""))
      ->type_name("WORD");
}

void add_spectrum(CLI::App& app, Request& request) {
  CLI::App& command = add_command(app, request, "spectrum", "The lowest eigenpairs of a Laplacian",
                                  "mesh.mtx -k 10 --vectors modes.csv");
  add_optional(command, "-k", request.k, "How many (6)")->check(positive());
  add_words(command, "--laplacian", request.laplacian,
            {"normalized", "combinatorial", "random-walk"},
            "normalized (the default), combinatorial or random-walk");
  command
      .add_option("--tolerance", request.tolerance, "The relative error of an eigenvalue (1e-6)")
      ->check(CLI::Range(1e-12, 0.5).description(""))
      ->type_name("X");
  add_optional(command, "--max-iterations", request.max_iterations, "When to give up")
      ->check(positive());
  add_output(command, "--vectors", request.out.vectors, "The eigenvectors, as CSV");
}

void add_cut(CLI::App& app, Request& request) {
  CLI::App& command = add_command(app, request, "cut", "The best two-way cut",
                                  "roads.mtx -o sides.csv --svg cut.svg");
  add_words(command, "--objective", request.objective, {"conductance", "sparsity", "minimum"},
            "conductance (the default), sparsity or minimum");
  command.add_flag("--exact", request.exact, "Try every cut of a small graph");
  command.add_flag("--textbook", request.textbook, "Sweep the Fiedler vector, and no more")
      ->excludes("--exact");
  add_output(command, "--vectors", request.out.vectors, "The Fiedler vector, as CSV")
      ->excludes("--exact");
}

void add_cluster(CLI::App& app, Request& request) {
  CLI::App& command = add_command(app, request, "cluster", "Clusters of a graph or of points",
                                  "friends.csv -o clusters.csv --svg clusters.svg --stability 5");
  const auto set_k = [&](const std::string& text) {
    if (text == "auto") return;
    const cheeger::Index k = cheeger::detail::whole_number(text);
    if (k < 1 || k > INT_MAX)
      throw UsageError("-k must be auto or a whole number from 1, not " + text);
    request.k = static_cast<int>(k);
  };
  command
      .add_option_function<std::string>("-k", set_k, "How many clusters, or auto (the default)")

      ->type_name("N");
  add_optional(command, "--min-k", request.min_k, "The fewest that auto may choose (1)")
      ->check(positive());
  add_optional(command, "--max-k", request.max_k, "The most that auto may choose (no limit)")
      ->check(positive());
  add_optional(command, "--min-size", request.min_size,
               "The smallest group that counts as a cluster")
      ->check(positive());
  add_output(command, "--levels", request.out.levels,
             "Nested clusterings from coarse to fine, as CSV");
  command
      .add_option("--stability", request.stability,
                  "Cluster N times more with perturbed edges, and compare")
      ->check(positive())
      ->type_name("N");
  command.add_flag("--textbook", request.textbook,
                   "k-means on the k lowest eigenvectors, and no more");
  command.add_flag("--no-refine", request.no_refine, "Move no nodes after rounding");
  add_words(command, "--rounding", request.rounding, {"kmeans", "qr"},
            "kmeans (the default) or qr");
  add_optional(command, "--regularization", request.regularization,
               "The share of the mean degree to add to each degree")
      ->check(CLI::NonNegativeNumber.description(""))
      ->type_name("X");
  add_output(command, "--embedding,--vectors", request.out.vectors,
             "The rows that were clustered, as CSV");

  CLI::Option* points =
      command.add_flag("--points", request.points, "FILE has a row for each point, or is .npy")
          ->group("Points");
  for (const char* name : {"--source", "--target", "--weight", "--unweighted"})
    points->excludes(name);
  add_words(command, "--metric", request.metric, {"euclidean", "cosine"},
            "euclidean (the default) or cosine");
  add_optional(command, "--neighbours,--neighbors", request.neighbours,
               "How many to join each point to")
      ->check(positive());
  command.add_option("--columns", request.read.columns, "The coordinates, by name or number")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("A,B");
  for (const char* name : {"--metric", "--neighbours", "--columns"})
    command.get_option(name)->needs(points)->group("Points");
}

void add_partition(CLI::App& app, Request& request) {
  CLI::App& command = add_command(app, request, "partition", "Parts of bounded size",
                                  "mesh.graph -k 16 --part mesh.part.16");
  add_optional(command, "-k", request.k, "How many parts")->check(positive())->required();
  command
      .add_option("--imbalance", request.imbalance,
                  "How far a part may exceed an even share (0.03)")
      ->check(CLI::NonNegativeNumber.description(""))
      ->type_name("X");
  add_output(command, "--part", request.out.part, "The parts in METIS's .part format");
}

void add_local(CLI::App& app, Request& request) {
  CLI::App& command = add_command(app, request, "local", "The cluster around some nodes",
                                  "friends.csv --from Ann \"Bob Ray\"");
  command.add_option("--from", request.from, "The nodes to start from, as the file names them")
      ->required()
      ->type_name("NODE");
  add_optional(command, "--max-size", request.max_size,
               "The most nodes to consider for the cluster (20000)")
      ->check(positive());
}

void add_evaluate(CLI::App& app, Request& request) {
  CLI::App& command = add_command(app, request, "evaluate", "Scores for any labelling",
                                  "friends.csv clusters.csv --truth known.csv");
  command.add_option("LABELS", request.labels, "Rows of node and cluster, or one label a line")
      ->required()
      ->type_name("");
  command.add_option("--truth", request.truth, "Labels to compare with")->type_name("LABELS");
}

void check_combinations(const Request& request) {
  const auto refuse = [](bool wrong, const char* why) {
    if (wrong) throw UsageError(why);
  };
  refuse(request.k && (request.min_k || request.max_k), "--min-k and --max-k are for -k auto");
  refuse(request.min_k.value_or(1) > request.max_k.value_or(INT_MAX), "--min-k is above --max-k");
  refuse(request.objective == "minimum" && !request.out.vectors.empty(),
         "the minimum cut uses no eigenvector");
  const std::vector<std::string> inputs{request.file, request.labels, request.truth};
  refuse(std::count(inputs.begin(), inputs.end(), "-") > 1, "only one input can be standard input");
}

}  // namespace

std::optional<Request> parse_arguments(int count, const char* const* arguments) {
  Request request;
  CLI::App app("Spectral clustering and cuts of graphs and points.", "cheeger");
  app.set_version_flag("--version", "cheeger " + std::string(cheeger::version));
  app.formatter(std::make_shared<PlainHelp>());
  app.require_subcommand(0, 1);
  add_command(app, request, "info", "What was read", "friends.csv");
  for (const auto add :
       {add_spectrum, add_cut, add_cluster, add_partition, add_local, add_evaluate}) {
    add(app, request);
  }
  app.footer(examples);
  try {
    app.parse(count, arguments);
  } catch (const CLI::Success& wish) {
    app.exit(wish);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  if (app.get_subcommands().empty()) {
    throw UsageError("give a command: info, spectrum, cut, cluster, partition, local or evaluate");
  }
  request.command = app.get_subcommands().front()->get_name();
  check_combinations(request);
  return request;
}

}  // namespace cli
