#include <fmt/format.h>

#include "cda/error.h"
#include "data/sampling.h"
#include "modality/table/suspects.h"
#include "tasks/predictor.h"
#include "tasks/score/scorer.h"
#include "tasks/table/cell_text.h"

namespace cda {

std::size_t write_suspect_cells(const std::filesystem::path& destination, const Model& model,
                                const Dataset& data, std::ostream& standard_output, const Context& context) {
  if (model.layers.front().config.loss != Loss::conditional)
    throw InputError("only a model of the table preset can list suspect cells. Train with --preset table.");
  const Rows input = scored_input(model, data.rows, context).rows;
  const std::vector<Table::Speller> spell = spellers_for(model, data.table);
  const auto positions = data.table ? data.table->positions_of(columns_for(model.schema, data.rows))
                                    : std::vector<std::size_t>();
  std::vector<std::size_t> rows;
  std::vector<std::vector<std::string>> lines;
  for_each_chunk(model, input.count(), "checking cells", context, [&](const Chunk& chunk, std::size_t count) {
    const Conditionals conditionals(chunk);
    const Matrix values = slice_of(input, chunk.first, count).to_matrix();
    const std::vector<std::size_t> members = conditionals.blind_members(values);
    Matrix sound = values;
    const std::vector<Suspect> suspects = hide_suspects(conditionals, sound, members);
    const Conditionals::Predictions predictions = conditionals.of_gaps(sound, members);
    for (const auto [i, j, p_value] : suspects) {
      const Distribution expected = conditionals.nameable(conditionals.distribution(predictions, i, j), j);
      const auto quantile = [&, j = j](double share) {
        return conditionals.marginal(j).is_number() ? spell[j](expected.rounded(expected.quantile(share)))
                                                    : "";
      };
      const std::size_t row = rows.emplace_back(chunk.first + i);
      lines.push_back({std::to_string(row + 1), column_name(model, j),
                       data.table ? data.table->cells(row)[positions[j]] : spell[j](values(i, j)),
                       spell[j](expected.estimate()), quantile(0.025), quantile(0.975),
                       fmt::format("{:.3g}", p_value)});
    }
  });
  // Identifiers go last, so that the other columns keep their places.
  const RowPrefix identifiers = RowPrefix::identifiers_of(data, model.schema.columns);
  std::vector<std::string> header{"row", "column", "value", "expected", "low", "high", "p_value"};
  header.insert(header.end(), identifiers.names.begin(), identifiers.names.end());
  MatrixWriter writer(destination, lines.size(), header, standard_output);
  for (std::size_t n = 0; n < lines.size(); ++n) {
    if (!identifiers.names.empty())
      std::ranges::move(identifiers.cells(rows[n]), std::back_inserter(lines[n]));
    writer.append(lines[n]);
  }
  writer.commit();
  return lines.size();
}

}  // namespace cda
