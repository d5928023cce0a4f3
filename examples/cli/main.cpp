// The `cheeger` command: arguments, then input, then one command, then the outputs.

#include <algorithm>
#include <exception>
#include <iostream>
#include <map>
#include <new>
#include <string>
#include <utility>
#include <vector>

#include <cheeger/io/graphml.hpp>

#include "job.hpp"
#include "output.hpp"
#include "progress.hpp"

namespace cli {
namespace {

/// For these commands the summary is the result.
bool answers_in_words(const Request& request) {
  return request.command == "info" || request.command == "evaluate";
}

/// Dense points are drawn as they are, and sparse ones by their graph.
void prepare_drawing(Job& job) {
  if (!job.request.points) return;
  job.noun = "point";
  const Destinations& to = job.request.out;
  const bool sparse = job.point_file.points.size() == 0;
  if (job.graph.nodes() == 0 && (to.wants_graphml() || (sparse && !to.svg.empty())))
    join_points(job);
  job.points = std::move(job.point_file.points);
}

void compute(Job& job) {
  const std::map<std::string, void (*)(Job&)> commands{
      {"info", run_info},         {"spectrum", run_spectrum},   {"cut", run_cut},
      {"cluster", run_cluster},   {"partition", run_partition}, {"local", run_local},
      {"evaluate", run_evaluate}, {"predict", run_predict}};
  ProgressBar bar(!job.request.quiet);
  job.request.run.progress = [&](const cheeger::Progress& progress) { bar.update(progress); };
  job.report = {{"command", job.request.command},
                {"version", cheeger::version},
                {"seed", job.request.run.seed}};
  const Stopwatch clock;
  read_input(job);
  const double reading = clock.seconds();
  bar.update({job.request.command, 0});
  commands.at(job.request.command)(job);
  prepare_drawing(job);
  job.request.run.progress = nullptr;
  if (!job.converged)
    job.warnings.emplace_back("The eigenvectors did not converge, so the result may be poor.");
  job.report["warnings"] = job.warnings;
  job.report["seconds"] = {{"read", reading}, {"compute", clock.seconds() - reading}};
}

void write_table(std::ostream& out, const Job& job) {
  if (job.request.out.wants_graphml()) {
    write_graphml(out, job.graph, job.names, job.labels);
  } else if (answers_in_words(job.request)) {
    out << job.summary;
  } else if (job.request.command == "spectrum") {
    out << "index,eigenvalue,residual\n";
    for (Index i = 0; i < job.eigenvalues.size(); ++i) {
      out << message(i + 1, ',', job.eigenvalues[i], ',', job.residuals[i], '\n');
    }
  } else if (!job.columns.empty()) {
    write_columns(out, job.columns, job.names);
  } else {
    cheeger::write_labels(out, job.labels, job.names);
  }
}

void write_results(const Job& job) {
  const Destinations& to = job.request.out;
  Outputs outputs;
  outputs.write(to.table, [&](std::ostream& out) { write_table(out, job); });
  outputs.write(to.report, [&](std::ostream& out) {
    out << job.report.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
  });
  outputs.write(to.vectors, [&](std::ostream& out) { write_vectors(out, job.vectors, job.names); });
  outputs.write(to.part, [&](std::ostream& out) { write_metis_part(out, job.labels, job.names); });
  outputs.write(to.levels, [&](std::ostream& out) { write_levels(out, job.levels, job.names); });
  outputs.write(to.svg, [&](std::ostream& out) { draw(out, job, job.request.run); });
  outputs.commit();
}

ExitStatus run(Request request) {
  // Another result that asks for standard output takes it from the table.
  Destinations& to = request.out;
  const std::vector<std::string> outputs = to.all();
  if (to.table == "-" && std::count(outputs.begin(), outputs.end(), "-") > 1) to.table.clear();
  check_destinations(request);
  const bool summarize = !request.quiet && !(answers_in_words(request) && to.table == "-");
  Job job{{}, std::move(request)};
  compute(job);
  write_results(job);
  // First, as they bear on the verdict that ends the summary.
  for (const std::string& warning : job.warnings)
    std::cerr << "Warning: " << printable(warning) << '\n';
  if (summarize) std::cerr << job.summary;
  return job.converged ? done : not_converged;
}

}  // namespace
}  // namespace cli

int main(int count, char** arguments) {
  try {
    cli::handle_signals();
    auto request = cli::parse_arguments(count, arguments);
    return request ? cli::run(std::move(*request)) : cli::done;
  } catch (const cli::UsageError& error) {
    std::cerr << "cheeger: " << error.what() << "\nRun cheeger --help for usage and examples.\n";
    return cli::bad_usage;
  } catch (const std::bad_alloc&) {
    std::cerr << "cheeger: there is not enough memory\n";
  } catch (const std::exception& error) {
    std::cerr << "cheeger: " << error.what() << '\n';
  }
  return cli::bad_input;
}
