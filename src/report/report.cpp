#include "cda/report.h"

#include "cda/error.h"
#include "cda/features.h"
#include "cda/text.h"
#include "modality/modality.h"
#include "report/block_probe.h"
#include "report/filter_measures.h"
#include "report/page.h"
#include "report/sections.h"

namespace cda {
namespace {

std::string describe_probe_rows(const DiagnosticOptions& options) {
  if (!options.data || !options.data->labels) return "";
  const auto described = [](const Rows& rows) {
    return fmt::format("the {} of {}", counted(rows.count(), "row"), rows.name());
  };
  if (!options.test) {
    return fmt::format("The probe is fitted to four fifths of {}, and tested on the rest.",
                       described(options.data->rows));
  }
  return fmt::format("The probe is fitted to {}, and tested on {}.", described(options.data->rows),
                     described(options.test->rows));
}

std::optional<Rows> samples_for(const Model& model, const ReportOptions& options) {
  if (options.samples) return options.samples;
  if (options.diagnostics.data) return options.diagnostics.data->rows;
  if (!model.examples.empty()) return Rows(model.examples, "the training data");
  return std::nullopt;
}

/// Of each model whose blocks were probed, from all its features.
std::vector<TestError> test_errors_of(ReportedModels reported, const DiagnosticOptions& options,
                                      const Context& context) {
  if (!options.data || !reported[0].blocks[0].probe_error) return {};
  const BlockProbe probe(*options.data, options.test, context);
  std::vector<TestError> errors;
  for (const ReportedModel& shown : reported) {
    context.report({"probing models", errors.size(), reported.size(), "probes"});
    errors.push_back(
        {reported.size() == 1 ? "Learnt features" : shown.name,
         shown.blocks.size() == 1 ? shown.blocks[0].probe_error.value() : probe.error(shown.model)});
  }
  context.report({"probing models", errors.size(), reported.size(), "probes"});
  return errors;
}

}  // namespace

Report make_report(std::span<const Model> models, const ReportOptions& options, const Context& context) {
  if (!options.names.empty() && options.names.size() != models.size()) {
    throw InputError(fmt::format("the report has {} but {}. Give one name for each model.",
                                 counted(models.size(), "model"), counted(options.names.size(), "name")));
  }
  DiagnosticOptions asked = options.diagnostics;
  if (!asked.data && options.samples) asked.data = Dataset{*options.samples};
  Report report{.diagnostics = diagnose(models, asked, context)};

  std::vector<ReportedModel> reported;
  for (std::size_t m = 0; m < models.size(); ++m) {
    reported.push_back({options.names.empty() ? fmt::format("Model {}", m + 1) : options.names[m], models[m],
                        report.diagnostics.blocks[m],
                        picture_shape(models[m], asked.data ? &asked.data->rows : nullptr),
                        filters(models[m], context)});
  }
  const bool is_of_one = models.size() == 1;
  const std::string probe_rows = describe_probe_rows(asked);
  Html body = is_of_one ? tiles(overview(models[0])) : Html{};
  std::vector<TestError> errors = test_errors_of(reported, asked, context);
  errors.insert(errors.end(), options.test_errors.begin(), options.test_errors.end());
  if (!errors.empty()) body += test_error_section(errors, probe_rows);
  const bool shows_rows = is_of_one && modality_of(models[0]).has_named_columns();
  if (shows_rows) body += rows_sections(models[0], asked.data, context);
  body += filters_section(reported);
  body += blocks_section(reported, probe_rows);
  if (const auto& matrix = report.diagnostics.concatenation)
    body += concatenation_section(*matrix, probe_rows);
  body += validation_section(reported);
  body += loss_section(reported);
  if (is_of_one && !shows_rows)
    body += samples_section(reported[0], samples_for(models[0], options), context);
  body += options_section(reported);

  const std::string subtitle =
      is_of_one
          ? "What the model learnt, how training went, and how well it removes noise."
          : counted(models.size(), "model") + " side by side: what each learnt, and how its training went.";
  report.html = page(options.title, subtitle, body).markup;
  return report;
}

std::string report_html(const Model& model, const ReportOptions& options, const Context& context) {
  return make_report({&model, 1}, options, context).html;
}

}  // namespace cda
