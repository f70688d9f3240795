#include "engine/team/shares.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "cda/team.h"
#include "core/chunks.h"
#include "data/bounds.h"
#include "data/computed.h"
#include "io/streamed.h"
#include "model/tensor_file.h"
#include "model/transform.h"

namespace cda {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Bounds, low, high)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ElementType, kind, size, order)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ArrayInFile, path, stamp, offset, type, stored_width, skipped_column)

namespace {

constexpr std::size_t values_in_a_piece = 1'000'000;

/// How another process can read the rows for itself, or null.
Message address_of(const Rows& rows) {
  std::vector<std::size_t> places(rows.count());
  for (std::size_t i = 0; i < places.size(); ++i) places[i] = rows.source_row(i);
  if (const ArrayInFile* file = file_behind(rows.source()))
    return {{"file", *file}, {"places", places}, {"divisor", rows.divisor()}};
  const auto* fenced = dynamic_cast<const FencedSource*>(&rows.source());
  Message address =
      fenced != nullptr && rows.divisor() == 1 ? address_of(fenced->rows.select(places)) : Message();
  if (!address.is_null()) address["fences"] = fenced->fences;
  return address;
}

Rows rows_at(const Message& address) {
  const Rows rows =
      address.at("file").get<ArrayInFile>().stream(address.at("places")).divided_by(address.at("divisor"));
  return address.contains("fences") ? Rows(std::make_shared<FencedSource>(rows, address["fences"])) : rows;
}

Message packed(const Transforms& transforms) {
  TensorFile file{"transforms", {{"fields", Message::object()}}};
  file.description["names"] = save_transforms(transforms, {file, "", file.description["fields"]});
  return as_binary(to_bytes(file));
}

Transforms unpack_transforms(const Message& content, std::size_t width) {
  Transforms transforms;
  read_tensor_file(bytes_in(content), "a message", "transforms", [&](TensorFile& file) {
    transforms =
        load_transforms(file.description.at("names"), {file, "", file.description.at("fields")}, width);
  });
  return transforms;
}

/// All ranks call it, and learn which of them read for themselves.
std::vector<float> readers_among(Team& team, bool is_one) {
  std::vector<float> readers(team.size());
  readers[team.rank()] = is_one ? 1 : 0;
  team.sum(readers);
  return readers;
}

/// Every `spacing`th row from `first` on, and at most so many.
std::vector<std::size_t> spaced(std::size_t first, std::size_t spacing, std::size_t end, std::size_t most) {
  std::vector<std::size_t> rows;
  for (; first < end && rows.size() < most; first += spacing) rows.push_back(first);
  return rows;
}

}  // namespace

Examples deal(const Examples& examples, Corruption noise, const Context& context) {
  Team& team = *context.team;
  const auto& [inputs, targets, folds, pending] = examples;
  const std::size_t count = inputs.count();
  const std::size_t spacing = noise == Corruption::swap || count < team.size() ? 1 : team.size();
  const std::size_t piece = divide_up(values_in_a_piece, std::max(inputs.width(), targets.width()));
  const bool are_alike = targets.is_copy_of(inputs);
  for (std::size_t rank = 1; rank < team.size(); ++rank) {
    const Rows own = inputs.select(spaced(rank % spacing, spacing, count, count));
    team.send(rank, sealed({{"deal", own.count()},
                            {"count", count},
                            {"width", inputs.width()},
                            {"spacing", spacing},
                            {"piece", piece},
                            {"pending", packed(pending)},
                            {"address", are_alike ? address_of(own) : Message()}}));
  }
  const std::vector<float> readers = readers_among(team, true);
  for (std::size_t first = 0; first < count; first += piece * spacing) {
    for (std::size_t rank = 1; rank < team.size(); ++rank) {
      const std::vector<std::size_t> rows = spaced(first + rank % spacing, spacing, count, piece);
      if (readers[rank] > 0 || rows.empty()) continue;
      Message order{{"inputs", packed(inputs.select(rows))}};
      if (!are_alike) order["targets"] = packed(targets.select(rows));
      team.send(rank, sealed(std::move(order)));
    }
    context.poll();
  }
  const std::vector<std::size_t> own = spaced(0, spacing, count, count);
  Share share(count, spacing, count, pending);
  share.add(inputs.select(own), targets.select(own), context);
  return share.examples();
}

Share Share::receive(const Message& order, Team& team) {
  const Message& address = order.at("address");
  const bool reads = !address.is_null() && address.at("file").get<ArrayInFile>().is_here();
  readers_among(team, reads);
  const std::size_t own = order.at("deal");
  Share share(order.at("count"), order.at("spacing"), reads ? own : order.at("piece").get<std::size_t>(),
              unpack_transforms(order.at("pending"), order.at("width")));
  for (std::size_t held = 0; held < own; held += share.piece_rows_) {
    Message piece = reads ? Message() : opened(team.receive());
    const Rows inputs = reads ? rows_at(address) : unpack_rows(std::move(piece.at("inputs")));
    share.add(inputs, piece.contains("targets") ? unpack_rows(std::move(piece["targets"])) : inputs, {});
  }
  return share;
}

void Share::add(const Rows& inputs, const Rows& targets, const Context& context) {
  inputs_.push_back(transformed(pending_, inputs, context));
  targets_.push_back(pending_.empty() ? targets : inputs_.back());
}

Examples Share::examples() const {
  return {under_their_indices(inputs_), under_their_indices(targets_)};
}

Rows Share::under_their_indices(const std::vector<Rows>& pieces) const {
  return Rows(computed_source({count_, pieces[0].width()}, [pieces, spacing = spacing_, size = piece_rows_](
                                                               std::size_t row, std::span<float> out) {
    pieces[row / spacing / size].read(row / spacing % size, out);
  }));
}

}  // namespace cda
