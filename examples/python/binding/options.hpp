#pragma once

// Keyword arguments as the library's options, so that each default stands only in the library.

#include <memory>
#include <string>
#include <vector>

#include "values.hpp"

namespace binding {

/// Each call takes one argument out. One that is absent or None leaves the value as it is.
class Keywords {
 public:
  explicit Keywords(nb::dict given) : rest_(std::move(given)) {}

  nb::object pop(const char* name) {
    if (!rest_.contains(name)) return nb::none();
    nb::object value = rest_[name];
    nb::del(rest_[name]);
    return value;
  }

  template <class T>
  Keywords& operator()(const char* name, T& value) {
    if (const nb::object given = pop(name); !given.is_none()) assign(name, given, value);
    return *this;
  }

  void refuse_rest() const {
    if (rest_.empty()) return;
    const nb::str name = nb::repr(rest_.keys()[0]);
    throw nb::type_error(message("unexpected keyword argument ", name.c_str()).c_str());
  }

 private:
  nb::dict rest_;
};

/// Takes out a keyword that has no default.
template <class T>
T required(const nb::dict& keywords, const char* name) {
  return as<T>(name, Keywords(keywords).pop(name));
}

/// A Python function that the library may copy, call and drop without the GIL.
class Callback {
 public:
  Callback(const char* name, const nb::object& function)
      : function_(new nb::object(function), [](nb::object* last) {
          const nb::gil_scoped_acquire gil;
          delete last;
        }) {
    if (PyCallable_Check(function.ptr()) == 0) refuse(name, function, "a function");
  }

  void operator()(const cheeger::Progress& progress) const {
    const nb::gil_scoped_acquire gil;
    (*function_)(progress.stage, progress.fraction);
  }

  /// The function gets a copy, since it may keep or change its argument.
  Eigen::MatrixXd operator()(const Eigen::MatrixXd& block) const {
    const nb::gil_scoped_acquire gil;
    return as<Eigen::MatrixXd>("the product", (*function_)(nb::cast(block, nb::rv_policy::copy)));
  }

 private:
  std::shared_ptr<const nb::object> function_;
};

inline void read(Keywords& take, cheeger::RunControl& run) {
  take("seed", run.seed)("threads", run.threads);
  if (const nb::object progress = take.pop("progress"); !progress.is_none())
    run.progress = Callback("progress", progress);
}

/// The options of a call that takes only a `RunControl`.
struct NoOptions {
  cheeger::RunControl run;
};

inline void read(Keywords& /*take*/, NoOptions& /*options*/) {}

inline void read(Keywords& take, cheeger::ClusteringOptions& options) {
  take("textbook", options.textbook)("refine", options.refine)("rounding", options.rounding);
  take("regularization", options.regularization)("drop_first", options.drop_first);
  take("scale_rows", options.scale_rows)("stability_trials", options.stability_trials);
  take("keep_embedding", options.keep_embedding)("keep_levels", options.keep_levels);
  take("min_size", options.min_size);
}

inline void read(Keywords& take, cheeger::EmbeddingOptions& options) {
  take("drop_first", options.drop_first)("scale_rows", options.scale_rows);
  take("regularization", options.regularization)("start", options.start);
}

template <class Options>
void read_search(Keywords& take, Options& options) {
  take("metric", options.metric)("search", options.search)("recall", options.recall);
}

inline void read(Keywords& take, cheeger::NeighbourOptions& options) { read_search(take, options); }

inline void read(Keywords& take, cheeger::AffinityOptions& options) {
  read_search(take("sigma", options.sigma)("mutual", options.mutual), options);
}

inline void read(Keywords& take, cheeger::PointOptions& options) {
  read_search(take("neighbours", options.neighbours), options);
  read(take, options.clustering);
}

inline void read(Keywords& take, cheeger::PredictOptions& options) {
  take("max_novelty", options.max_novelty);
}

inline void read(Keywords& take, cheeger::PixelOptions& options) {
  take("smoothing", options.smoothing)("contrast", options.contrast);
}

inline void read(Keywords& take, cheeger::KMeansOptions& options) {
  take("starts", options.starts)("max_iterations", options.max_iterations);
  take("tolerance", options.tolerance);
}

template <class Options>
void read_solver(Keywords& take, Options& options) {
  take("tolerance", options.tolerance)("engine", options.engine);
  take("max_iterations", options.max_iterations)("start", options.start);
}

inline void read(Keywords& take, cheeger::SpectrumOptions& options) {
  read_solver(take("laplacian", options.laplacian), options);
}

inline void read(Keywords& take, cheeger::EigenOptions& options) {
  read_solver(take, options);
  if (const nb::object preconditioner = take.pop("preconditioner"); !preconditioner.is_none())
    options.preconditioner = Callback("preconditioner", preconditioner);
}

inline void read(Keywords& take, cheeger::CutOptions& options) {
  take("objective", options.objective)("textbook", options.textbook);
}

inline void read(Keywords& take, cheeger::LocalOptions& options) {
  take("max_nodes", options.max_nodes)("teleport", options.teleport);
}

inline void read(Keywords& take, cheeger::RefineOptions& options) {
  take("objective", options.objective);
}

inline void read(Keywords& take, cheeger::PartitionOptions& options) {
  take("imbalance", options.imbalance)("node_weights", options.node_weights);
  take("shares", options.shares)("connected", options.connected);
}

/// A reader's remedy as it is typed, such as "header=True".
inline std::string as_keywords(const std::vector<cheeger::Setting>& settings) {
  std::string text;
  for (const auto& [member, value] : settings) {
    text += text.empty() ? member : ", " + member;
    if (member.starts_with("read_")) continue;
    text += !value              ? "=…"
            : *value == "true"  ? "=True"
            : *value == "false" ? "=False"
                                : message("=\"", *value, '"');
  }
  return text;
}

inline void read(Keywords& take, cheeger::ReadOptions& options) {
  take("format", options.format)("separator", options.separator)("decimal", options.decimal);
  take("header", options.header)("comments", options.comments);
  take("source", options.source)("target", options.target)("weight", options.weight);
  take("unweighted", options.unweighted)("negative", options.negative);
  take("distances", options.distances)("bipartite", options.bipartite);
  take("columns", options.columns)("exclude", options.exclude);
  take("standardize", options.standardize)("skip_incomplete", options.skip_incomplete);
  take("label", options.label)("max_nodes", options.max_nodes)("keep_sparse", options.keep_sparse);
  options.word_remedy = as_keywords;
}

template <class Options>
Options options_from(const nb::dict& keywords) {
  Keywords take(keywords);
  Options options;
  read(take, options);
  read(take, options.run);
  take.refuse_rest();
  return options;
}

}  // namespace binding
