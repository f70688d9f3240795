#include "io/sparse/tenx_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "cda/error.h"
#include "core/text.h"
#include "io/sparse/lines.h"

namespace cda {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view matrix_of_10x = "matrix.mtx";
constexpr int deepest_folder = 2;  // As in outs/, above filtered_gene_bc_matrices/hg19/.

// Both in order of preference.
constexpr std::array<std::string_view, 4> list_words{"features", "genes", "peaks", "barcodes"};
constexpr std::array<std::string_view, 4> list_extensions{".tsv", ".bed", ".txt", ".csv"};

/// The words of a name that may tell samples apart: "gsm1" and "liver" of "gsm1_matrix-liver".
std::vector<std::string> sample_words(std::string name) {
  constexpr std::string_view matrix = "matrix";
  for (std::size_t at = name.find(matrix); at != name.npos; at = name.find(matrix))
    std::fill_n(&name[at], matrix.size(), ' ');
  std::ranges::replace_if(
      name, [](char letter) { return letter == '_' || letter == '.' || letter == '-'; }, ' ');
  std::vector<std::string> words;
  std::string_view rest = name;
  for (std::string_view word = take_word(rest); !word.empty(); word = take_word(rest))
    words.emplace_back(word);
  return words;
}

/// A file of features or of barcodes.
struct List {
  fs::path path;
  bool is_barcodes = false;
  std::string prefix;
  std::vector<std::string> sample;
  std::size_t preference = 0;  ///< Less is better.

  /// Whether the matrix's name has this sample's words, in their order.
  bool is_named_for(const fs::path& matrix) const {
    auto next = sample.begin();
    for (const std::string& word : sample_words(plain_name(matrix))) {
      if (next != sample.end() && word == *next) ++next;
    }
    return next == sample.end();
  }
};

std::optional<List> list_at(const fs::path& path) {
  const fs::path name = plain_name(path);
  const std::string stem = name.stem().string();
  const auto extension = std::ranges::find(list_extensions, name.extension().string());
  // The last word decides, as in kallisto's cells_x_genes.barcodes.txt.
  const auto word =
      std::ranges::max_element(list_words, {}, [&](std::string_view known) { return stem.rfind(known) + 1; });
  const std::size_t at = stem.rfind(*word);
  if (extension == list_extensions.end() || at == stem.npos) return std::nullopt;
  const std::string prefix = stem.substr(0, at);
  return List{path, *word == "barcodes", prefix, sample_words(prefix + ' ' + stem.substr(at + word->size())),
              (extension - list_extensions.begin()) * list_words.size() + (word - list_words.begin())};
}

struct Folder {
  std::vector<fs::path> matrices;
  std::vector<List> features;
  std::vector<List> barcodes;
  std::vector<fs::path> folders;
};

Folder look_into(const fs::path& path) {
  Folder folder;
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(path.empty() ? "." : path, unreadable)) {
    const std::string name = plain_name(entry.path());
    const fs::path file = path / entry.path().filename();
    if (name.starts_with('.') || name == "__macosx") continue;
    if (entry.is_directory(unreadable)) {
      folder.folders.push_back(file);
    } else if (name.ends_with(".mtx") || name.ends_with(".mtx.txt")) {
      folder.matrices.push_back(file);
    } else if (const auto list = list_at(file)) {
      (list->is_barcodes ? folder.barcodes : folder.features).push_back(*list);
    }
  }
  // A file counts once, though its gzipped copy lies beside it.
  std::ranges::sort(folder.matrices);
  std::erase_if(folder.matrices, [all = folder.matrices](const fs::path& file) {
    return file.extension() == ".gz" && std::ranges::binary_search(all, fs::path(file).replace_extension());
  });
  // Without barcodes, a name such as features.csv more likely holds something else.
  std::erase_if(folder.features, [&](const List& list) {
    return folder.barcodes.empty() && !plain_name(list.path).ends_with(".tsv");
  });
  return folder;
}

/// The list whose name has the most of the matrix's.
std::optional<fs::path> list_named_for(const fs::path& matrix, std::vector<List> lists) {
  std::erase_if(lists, [&](const List& list) { return !list.is_named_for(matrix); });
  if (lists.empty()) return std::nullopt;
  const auto rank = [&](const List& list) {
    return std::tuple(-std::ssize(list.sample), !plain_name(matrix).starts_with(list.prefix), list.preference,
                      list.path);
  };
  return std::ranges::min(lists, {}, rank).path;
}

/// The only one of `lists` that is named for no matrix, as where the samples of a series share their genes.
std::optional<fs::path> spare_list(const Folder& folder, std::vector<List> lists) {
  std::erase_if(lists, [&](const List& list) {
    return std::ranges::any_of(folder.matrices,
                               [&](const fs::path& file) { return list.is_named_for(file); });
  });
  return lists.size() == 1 ? std::optional(lists[0].path) : std::nullopt;
}

void add_matrices(const fs::path& path, int depth, std::vector<fs::path>& matrices) {
  const Folder folder = look_into(path);
  const auto is_of_10x = [](const fs::path& file) { return plain_name(file) == matrix_of_10x; };
  if (!folder.matrices.empty() &&
      (!folder.features.empty() || std::ranges::any_of(folder.matrices, is_of_10x))) {
    matrices.insert(matrices.end(), folder.matrices.begin(), folder.matrices.end());
  } else if (depth < deepest_folder) {
    for (const fs::path& inner : folder.folders) add_matrices(inner, depth + 1, matrices);
  }
}

}  // namespace

TenxFiles files_beside(const fs::path& matrix) {
  if (matrix == "-" || fs::is_other(matrix)) return {matrix};
  const Folder folder = look_into(matrix.parent_path());
  TenxFiles files{matrix, list_named_for(matrix, folder.features), list_named_for(matrix, folder.barcodes)};
  if (folder.features.empty() || folder.barcodes.empty()) return files;
  const auto fall_back = [&](std::optional<fs::path>& list, const std::vector<List>& lists) {
    if (list) return;
    list = spare_list(folder, lists);
    if (!list) return;
    files.warnings.push_back(fmt::format("'{}' is taken to belong to '{}', although their names differ.",
                                         list->string(), matrix.string()));
  };
  fall_back(files.features, folder.features);
  fall_back(files.barcodes, folder.barcodes);
  if (files.features) return files;
  std::vector<std::string> names;
  for (const List& list : folder.features) names.push_back(list.path.filename().string());
  std::ranges::sort(names);
  throw InputError(
      fmt::format("'{}' lies among lists of genes ({}), but none is named for it. Give its own list the same "
                  "prefix, or move "
                  "a matrix that is not of cells to another folder.",
                  matrix.string(), some_names(names)));
}

std::vector<fs::path> matrices_in(const fs::path& folder) {
  std::vector<fs::path> matrices;
  add_matrices(folder, 0, matrices);
  std::ranges::sort(matrices);
  return matrices;
}

fs::path main_matrix(const Source& folder, const std::vector<fs::path>& matrices) {
  if (matrices.size() == 1) return matrices[0];
  if (const auto main = std::ranges::find(matrices, matrix_of_10x, plain_name); main != matrices.end()) {
    const Folder lists = look_into(main->parent_path());
    const auto shares_cells = [&](const fs::path& matrix) {
      return matrix.parent_path() == main->parent_path() &&
             list_named_for(matrix, lists.features) == list_named_for(*main, lists.features) &&
             list_named_for(matrix, lists.barcodes) == list_named_for(*main, lists.barcodes);
    };
    if (std::ranges::all_of(matrices, shares_cells)) return *main;
  }
  std::vector<std::string> names;
  for (const fs::path& matrix : matrices) names.push_back(matrix.string());
  throw InputError(fmt::format("{} holds {} matrices. Give one of them: {}.", folder.name, matrices.size(),
                               some_names(names)));
}

}  // namespace cda
