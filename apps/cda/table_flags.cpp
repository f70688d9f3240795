#include "table_flags.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "cda/error.h"
#include "cda/text.h"

namespace cda::cli {
namespace {

template <class T>
T choose(std::string_view flag, const std::string& text,
         std::initializer_list<std::pair<std::string_view, T>> choices) {
  std::vector<std::string_view> words;
  for (const auto& [word, choice] : choices) {
    if (word == lower_case(text)) return choice;
    words.push_back(word);
  }
  throw InputError(fmt::format("{} cannot be '{}'. Choose one of: {}", flag, text, fmt::join(words, " ")));
}

char parse_separator(const std::string& text) {
  if (text.size() == 1 && text.find_first_of("\"\r\n") == std::string::npos) return text[0];
  return choose<char>("--separator, if not one character,", text,
                      {{"comma", ','}, {"semicolon", ';'}, {"tab", '\t'}, {"\\t", '\t'}, {"space", ' '}});
}

std::pair<std::string, ColumnType> parse_type(const std::string& text) {
  const std::size_t sign = text.rfind('=');
  if (sign == std::string::npos)
    throw InputError(fmt::format("--type cannot be '{}'. Write COLUMN=TYPE, as in zip=category.", text));
  using enum ColumnType;
  return {text.substr(0, sign), choose<ColumnType>("the type in --type", text.substr(sign + 1),
                                                   {{"number", number},
                                                    {"whole", whole},
                                                    {"boolean", boolean},
                                                    {"category", category},
                                                    {"date", date}})};
}

}  // namespace

void add_table_flags(Arguments& arguments, TableOptions& options) {
  const auto add_to = [](std::vector<std::string>& list) {
    return [&list](const std::string& text) { list.push_back(text); };
  };
  arguments.repeated(
      {"--type", "COLUMN=TYPE", "Take a table's column as number, whole, boolean, category or date."},
      [&](const std::string& text) { options.types.push_back(parse_type(text)); });
  arguments.repeated({"--ignore", "COLUMN", "Leave a table's column out."}, add_to(options.ignored));
  arguments.repeated({"--id", "COLUMN", "Leave a table's column out, but carry it into results."},
                     add_to(options.identifiers));
  arguments.repeated({"--gap", "[COLUMN=]TEXT",
                      "A table's own word or value for a gap, such as -999, in all columns or one."},
                     add_to(options.gaps));
  arguments.toggle("header", "Whether a table's first row has names. Guessed by default.",
                   [&](bool given) { options.header = given; });
  arguments.value(
      {"--separator", "CHARACTER", "What parts a table's cells; also tab or space. Guessed by default."},
      [&](const std::string& text) { options.separator = parse_separator(text); });
  arguments.value({"--decimal", "MARK", "A table's decimal mark, . or , where it doesn't show."},
                  [&](const std::string& text) {
                    options.decimal_mark = choose<char>(
                        "--decimal", text, {{".", '.'}, {",", ','}, {"point", '.'}, {"comma", ','}});
                  });
  arguments.value({"--date-order", "ORDER", "How to read 01/02/03 in a table: dmy, mdy or ymd."},
                  [&](const std::string& text) {
                    using enum DateOrder;
                    options.date_order =
                        choose<DateOrder>("--date-order", text,
                                          {{"dmy", day_first}, {"mdy", month_first}, {"ymd", year_first}});
                  });
  arguments.value({"--encoding", "NAME", "A table's encoding, if not UTF-8, as iconv names it."},
                  [&](const std::string& text) { options.encoding = text; });
}

std::pair<std::string, std::string> split_renaming(const std::string& text) {
  std::vector<std::size_t> signs;
  for (std::size_t at = text.find('=', 1); at != std::string::npos; at = text.find('=', at + 1))
    signs.push_back(at);
  if (signs.size() > 1)
    std::erase_if(signs, [&](std::size_t at) { return text[at - 1] == '<' || text[at - 1] == '>'; });
  if (signs.size() != 1) {
    throw InputError(fmt::format(
        "--label-map cannot be '{}'. Write OLD=NEW, with one = that is no part of <= or >=.", text));
  }
  return {std::string(trimmed(text.substr(0, signs[0]))), std::string(trimmed(text.substr(signs[0] + 1)))};
}

}  // namespace cda::cli
