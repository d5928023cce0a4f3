#include <algorithm>
#include <charconv>
#include <climits>
#include <cstdint>
#include <memory>
#include <string>

#include <cheeger/version.hpp>

#include "options.hpp"

namespace cli {
namespace {

const char* const examples = R"(Examples:
  cheeger cluster friends.csv --svg friends.svg    find clusters, and draw them
  cheeger cluster table.csv --points -k 3          cluster the rows of a table
  cheeger cut roads.mtx -o sides.csv               the best two-way cut
  cheeger partition mesh.graph -k 16               16 parts of equal size
  cheeger local friends.csv --from Ann             the cluster around one node
  cheeger evaluate friends.csv mine.csv --truth known.csv
  cheeger predict table.csv labels.csv new.csv     labels for new rows

Labels go to standard output as CSV, and a summary to standard error.
Exit status: 0 done, 1 bad input or a failed write, 2 bad usage, 3 not converged.
`cheeger COMMAND --help` lists a command's options.)";

/// Shows an option's value, and leaves out which options it needs or excludes.
class PlainHelp : public CLI::Formatter {
  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_expected_min() > 0 ? " " + option->get_type_name() : "";
  }
};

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
  add_number<std::uint64_t>(command, "--seed", request.run.seed, "For the random choices (0)");
  add_number<int>(command, "--threads", request.run.threads,
                  "All cores unless given; never changes the result");
  command.add_flag("-q,--quiet", request.quiet, "No summary and no progress bar");
  add_output(command, "-o,--output", request.out.table,
             "The result; as FILE.graphml, the graph with its clusters");
  add_output(command, "--report", request.out.report, "Every figure, as JSON");
  add_output(command, "--svg", request.out.svg, "A picture");
  add_reading_options(command, request.read);
  return command;
}

void add_info(CLI::App& app, Request& request) {
  add_point_options(add_command(app, request, "info", "What was read", "friends.csv"), request);
}

void add_spectrum(CLI::App& app, Request& request) {
  CLI::App& command =
      add_command(app, request, "spectrum", "The lowest eigenpairs of a Laplacian or a matrix",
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
  add_point_options(command, request);
  CLI::Option* matrix = command.add_flag("--matrix", request.matrix,
                                         "FILE is the symmetric matrix itself, with any signs");
  matrix->excludes("--laplacian", "--points", "--svg");
  command
      .add_option("--mass", request.mass,
                  "M in K x = lambda M x: a matrix, or a column for its diagonal")
      ->needs(matrix)
      ->type_name("FILE");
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
    int k = 0;
    const char* const end = text.data() + text.size();
    if (std::from_chars(text.data(), end, k).ptr != end || k < 1)
      throw UsageError("-k must be auto or a whole number from 1, not " + text);
    request.k = k;
  };
  command.add_option_function<std::string>("-k", set_k, "How many clusters, or auto (the default)")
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
  command.add_flag("--confidence", request.confidence,
                   "Add each node's confidence, from 0 to 1, and its runner-up");
  add_number<int>(command, "--stability", request.stability,
                  "Cluster N times more with perturbed edges, and compare")
      ->check(positive());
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
  add_point_options(command, request);
  command.get_option("--neighbours")->remove_needs(command.get_option("--points"));
}

void add_partition(CLI::App& app, Request& request) {
  CLI::App& command = add_command(app, request, "partition", "Parts of bounded size",
                                  "mesh.graph -k 16 --part mesh.part.16");
  add_optional(command, "-k", request.k, "How many parts")->check(positive());
  command.add_option("--shares", request.shares, "The parts' relative sizes, such as 1,2,1")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("A,B");
  command.add_flag("--connected", request.connected, "Keep each part in one piece");
  command
      .add_option("--imbalance", request.imbalance, "How far a part may exceed its share (0.03)")
      ->check(CLI::NonNegativeNumber.description(""))
      ->type_name("X");
  add_output(command, "--part", request.out.part, "The parts in METIS's .part format");
}

void add_local(CLI::App& app, Request& request) {
  CLI::App& command = add_command(app, request, "local", "The cluster around some nodes",
                                  "friends.csv --from Ann \"Bob Ray\"");
  // With no limit on their number, CLI11 would read a name in brackets as a list.
  constexpr int most_names = 1 << 20;
  command.add_option("--from", request.from, "The nodes to start from, as the file names them")
      ->allow_extra_args(false)
      ->expected(1, most_names)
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
  command.add_option("--label-column", request.label_column, "Where LABELS has the labels")
      ->type_name("COLUMN");
  command.add_option("--truth-column", request.truth_column, "Where the truth has them")
      ->needs("--truth")
      ->type_name("COLUMN");
  add_point_options(command, request);
}

void add_predict(CLI::App& app, Request& request) {
  CLI::App& command = add_command(app, request, "predict", "Labels for new points",
                                  "table.csv clusters.csv new.csv -o new-clusters.csv");
  command.get_option("FILE")->description("The known points, which may be gzipped");
  command.get_option("-o")->description("The result");
  command.add_option("LABELS", request.labels, "Their clusters")->required()->type_name("");
  command.add_option("NEW", request.new_points, "The new points")->required()->type_name("");
  command.add_option("--label-column", request.label_column, "Where LABELS has the labels")
      ->type_name("COLUMN");
  command
      .add_option("--max-novelty", request.max_novelty,
                  "A point of greater novelty gets -1 (1); inf places all")
      ->type_name("X");
  command.add_flag("--points")->group("");  // It is implied, and typed from habit.
  add_coordinate_options(command, request);
  // They are hidden here, and the reader refuses them.
  for (const char* name : edge_options) command.get_option(name)->group("");
  command.remove_option(command.get_option("--svg"));
  command.callback([&] { request.points = true; });
}

void check_combinations(const Request& request) {
  const auto refuse = [](bool wrong, const char* why) {
    if (wrong) throw UsageError(why);
  };
  refuse(request.k && (request.min_k || request.max_k), "--min-k and --max-k are for -k auto");
  refuse(request.min_k.value_or(1) > request.max_k.value_or(INT_MAX), "--min-k is above --max-k");
  refuse(request.objective == "minimum" && !request.out.vectors.empty(),
         "the minimum cut uses no eigenvector");
  refuse(request.command == "spectrum" && request.out.wants_graphml(),
         "eigenvalues are written as CSV, not GraphML");
  refuse((request.command == "predict" || request.confidence) && request.out.wants_graphml(),
         "predictions and confidence are written as CSV, not GraphML");
  refuse(request.neighbours && !request.points && request.read.distances != true,
         "--neighbours requires --points or --distances");
  refuse(request.command == "partition" && !request.k && request.shares.empty(),
         "-k is required, or else --shares");
  refuse(request.k && !request.shares.empty() && *request.k != std::ssize(request.shares),
         "--shares must have a number for each of the -k parts");
  refuse(!(request.max_novelty >= 0), "--max-novelty must be 0 or more");
  const std::vector<std::string> inputs = request.inputs();
  refuse(std::count(inputs.begin(), inputs.end(), "-") > 1, "only one input can be standard input");
}

}  // namespace

std::optional<Request> parse_arguments(int count, const char* const* arguments) {
  Request request;
  CLI::App app("Spectral clustering and cuts of graphs and points.", "cheeger");
  app.set_version_flag("--version", "cheeger " + std::string(cheeger::version));
  app.formatter(std::make_shared<PlainHelp>());
  app.require_subcommand(0, 1);
  for (const auto add : {add_info, add_spectrum, add_cut, add_cluster, add_partition, add_local,
                         add_evaluate, add_predict}) {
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
    throw UsageError(
        "give a command: info, spectrum, cut, cluster, partition, local, evaluate or predict");
  }
  request.command = app.get_subcommands().front()->get_name();
  const auto& format = app.get_subcommands().front()->get_option("--format")->results();
  if (request.points && format == std::vector<std::string>{"csv"})
    request.read.format = cheeger::GraphFormat::adjacency_table;
  check_combinations(request);
  return request;
}

}  // namespace cli
