// tolk._native: tolk/tolk.h for Python, name by name. tolk/_native.pyi has its types, and the modules beside
// that make of it what users see.
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include "base/error.h"
#include "calls.h"
#include "tolk/tolk.h"

namespace tolk::python {
namespace {

using Lines = std::vector<std::string>;
using Path = std::filesystem::path;

void bind_errors(py::module_& module) {
  // They live as long as the process.
  static PyObject* const error = PyErr_NewExceptionWithDoc(
      "tolk.Error", "A failure whose message names the cause and the remedy.", PyExc_Exception, nullptr);
  static PyObject* const usage_error = PyErr_NewExceptionWithDoc(
      "tolk.UsageError", "An argument that makes no sense.",
      py::make_tuple(py::handle(error), py::handle(PyExc_ValueError)).ptr(), nullptr);
  module.attr("Error") = py::handle(error);
  module.attr("UsageError") = py::handle(usage_error);
  // NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 fixes the signature
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const UsageError& failure) {
      PyErr_SetObject(usage_error, message_text(failure.what()).ptr());
    } catch (const Error& failure) {
      PyErr_SetObject(error, message_text(failure.what()).ptr());
    } catch (const std::filesystem::filesystem_error& failure) {
      PyErr_SetObject(error, message_text(failure.what()).ptr());
    }
  });
}

// tolk logs from places that must not throw, so Ctrl-C in the sink is raised again at the next check.
void call_log_sink(py::handle sink, std::string_view line) {
  const py::gil_scoped_acquire gil;
  try {
    sink(message_text(line));
  } catch (py::error_already_set& failure) {
    if (failure.matches(PyExc_KeyboardInterrupt)) return PyErr_SetInterrupt();
    failure.discard_as_unraisable("tolk's log");
  }
}

// The caller keeps `sink` alive.
void set_python_log(py::handle sink) {
  const bool is_none = sink.is_none();
  const py::gil_scoped_release released;
  if (is_none) return set_log({});
  set_log([sink](std::string_view line) { call_log_sink(sink, line); });
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments name a type and its member
#define TOLK_FIELD(Type, name) def_readwrite(#name, &Type::name)
// NOLINTEND(bugprone-macro-parentheses)

void bind_settings(py::module_& module) {
  py::class_<TranslationSettings>(module, "TranslationSettings")
      .def(py::init())
      .TOLK_FIELD(TranslationSettings, beam)
      .TOLK_FIELD(TranslationSettings, length_penalty)
      .TOLK_FIELD(TranslationSettings, max_length)
      .TOLK_FIELD(TranslationSettings, no_repeat_ngram)
      .TOLK_FIELD(TranslationSettings, split_sentences)
      .TOLK_FIELD(TranslationSettings, protect)
      .def_readwrite("from_", &TranslationSettings::from)
      .TOLK_FIELD(TranslationSettings, to)
      .TOLK_FIELD(TranslationSettings, prefix)
      .TOLK_FIELD(TranslationSettings, n_best)
      .TOLK_FIELD(TranslationSettings, tokens)
      .TOLK_FIELD(TranslationSettings, alignment)
      .TOLK_FIELD(TranslationSettings, keep)
      .TOLK_FIELD(TranslationSettings, glossary)
      .TOLK_FIELD(TranslationSettings, terms)
      .TOLK_FIELD(TranslationSettings, encoding)
      .TOLK_FIELD(TranslationSettings, batch_tokens)
      .TOLK_FIELD(TranslationSettings, shortlist)
      .TOLK_FIELD(TranslationSettings, sample)
      .TOLK_FIELD(TranslationSettings, mbr)
      .TOLK_FIELD(TranslationSettings, temperature)
      .TOLK_FIELD(TranslationSettings, top_k)
      .TOLK_FIELD(TranslationSettings, top_p)
      .TOLK_FIELD(TranslationSettings, epsilon)
      .TOLK_FIELD(TranslationSettings, seed)
      .TOLK_FIELD(TranslationSettings, memory);
  py::class_<DocumentSettings>(module, "DocumentSettings")
      .def(py::init())
      .TOLK_FIELD(DocumentSettings, input_format)
      .TOLK_FIELD(DocumentSettings, encoding)
      .TOLK_FIELD(DocumentSettings, columns)
      .TOLK_FIELD(DocumentSettings, redo)
      .TOLK_FIELD(DocumentSettings, overwrite)
      .TOLK_FIELD(DocumentSettings, review)
      .TOLK_FIELD(DocumentSettings, exclude);
}

py::list flag_tuples(const std::vector<TranslationFlag>& flags) {
  py::list list;
  for (const TranslationFlag& flag : flags)
    list.append(py::make_tuple(flag.name, message_text(flag.message), flag.line));
  return list;
}

py::list translate(const TranslationModel& model, const Lines& lines, const TranslationSettings& settings) {
  py::list results;
  for (const DetailedTranslation& line :
       run_interruptibly([&] { return model.translate_in_detail(lines, settings); })) {
    py::list n_best;
    for (const ScoredTranslation& one : line.n_best) {
      n_best.append(py::make_tuple(one.text, one.score, one.rank_score, one.mean_score, one.complete,
                                   flag_tuples(one.flags)));
    }
    results.append(py::make_tuple(n_best, line.tokens, line.source_words, line.target_words, line.alignment,
                                  message_text(line.memory)));
  }
  return results;
}

py::tuple translate_document(const TranslationModel& model, const std::string& bytes,
                             const DocumentSettings& document, const TranslationSettings& settings) {
  const DocumentTranslation result =
      run_interruptibly([&] { return model.translate_document(bytes, document, settings); });
  return py::make_tuple(py::bytes(result.bytes), flag_tuples(result.flags));
}

void bind_translation_model(py::module_& module) {
  py::class_<TranslationModel>(module, "TranslationModel")
      .def(py::init([](const std::vector<Path>& paths, int threads, const std::string& precision) {
        return run_interruptibly(
            [&] { return TranslationModel::ensemble(paths, {.threads = threads, .precision = precision}); });
      }))
      .def("language_pairs", &TranslationModel::language_pairs)
      .def("translate", translate)
      .def("translate_document", translate_document)
      .def("translate_file",
           [](const TranslationModel& model, const Path& input, const Path& output,
              const DocumentSettings& document, const TranslationSettings& settings) {
             run_interruptibly([&] { model.translate_file(input, output, document, settings); });
           })
      .def("score", [](const TranslationModel& model, const Lines& sources, const Lines& targets,
                       const TranslationSettings& settings) {
        return run_interruptibly([&] { return model.score(sources, targets, settings); });
      });
}

// The vectors go over as bytes, so that the module is tied to no version of NumPy.
void bind_embedding_model(py::module_& module) {
  py::class_<EmbeddingModel>(module, "EmbeddingModel")
      .def(py::init([](const Path& path, int threads, const std::string& precision) {
        return run_interruptibly(
            [&] { return EmbeddingModel(path, {.threads = threads, .precision = precision}); });
      }))
      .def("dim", &EmbeddingModel::dim)
      .def("embed", [](const EmbeddingModel& model, const Lines& texts, const std::string& pooling,
                       std::optional<bool> normalize, bool truncate) {
        const std::vector<float> matrix = run_interruptibly([&] {
          return model.embed(texts, {pooling, normalize, truncate});
        });
        return py::bytearray(reinterpret_cast<const char*>(matrix.data()), matrix.size() * sizeof(float));
      });
}

py::list evaluate(const Lines& hypotheses, const std::vector<Lines>& references, const Lines& metrics,
                  const std::string& tokenize, bool lowercase, bool significance,
                  const std::optional<Lines>& baseline) {
  const EvaluateOptions options = {metrics, tokenize, lowercase, significance, baseline};
  py::list scores;
  for (const MetricScore& one :
       run_interruptibly([&] { return evaluate_translations(hypotheses, references, options); }))
    scores.append(py::make_tuple(one.metric, one.score, one.signature, one.interval, one.p_value));
  return scores;
}

void import_model(const std::string& source, const Path& out, const std::string& prefix,
                  const std::optional<std::string>& revision, const Lines& without,
                  const std::optional<std::pair<std::string, std::string>>& languages,
                  const std::vector<Path>& vocabulary) {
  run_interruptibly([&] {
    import_pretrained(source, out, {prefix, revision, without, languages, vocabulary});
  });
}

py::tuple train(const Path& recipe, const Path& out, const Lines& set, int threads, py::handle on_event,
                py::handle should_stop) {
  DeferredException deferred;
  RunOptions options = {.set = set, .threads = threads};
  options.should_stop = [&, asks = !should_stop.is_none()](int updates) {
    deferred.note_training();
    bool stops = false;
    deferred.guard([&] {
      if (!asks || deferred.is_pending()) return;
      const py::gil_scoped_acquire gil;
      stops = py::bool_(should_stop(updates));
    });
    return stops || deferred.is_pending();
  };
  options.on_event = [&](std::string_view json) {
    deferred.guard([&] {
      if (deferred.is_pending()) return;
      const py::gil_scoped_acquire gil;
      on_event(json);
    });
  };
  const RunResult result = run_interruptibly([&] {
    SignalCheck signals;
    const InterruptCheck deferring([&] { deferred.guard(std::ref(signals)); });
    return train_recipe(recipe, out, options);
  });
  deferred.rethrow();
  return py::make_tuple(result.finished, result.updates);
}

}  // namespace
}  // namespace tolk::python

PYBIND11_MODULE(_native, module) {
  using namespace tolk::python;
  bind_errors(module);
  bind_settings(module);
  bind_translation_model(module);
  bind_embedding_model(module);
  module.def("version", tolk::version);
  module.def("set_log", set_python_log);
  module.def("end_calls", OpenCall::end_all);
  module.def("forget_calls", OpenCall::forget_all);
  module.def("evaluate", evaluate);
  module.def("import_model", import_model);
  module.def("train", train);
}
