#include "report/page.h"

#include <openssl/evp.h>

#include "core/chunks.h"
#include "report/style.h"

namespace cda {
namespace {

std::string base64(std::string_view bytes) {
  std::string text(4 * divide_up(bytes.size(), 3) + 1, '\0');
  text.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                              reinterpret_cast<const unsigned char*>(bytes.data()),
                              static_cast<int>(bytes.size())));
  return text;
}

}  // namespace

Html page(std::string_view title, std::string_view subtitle, const Html& body) {
  return html(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{0}</title>
<style>{3}</style>
</head>
<body>
<header><h1>{0}</h1><p>{1}</p></header>
<main>
{2}</main>
<footer>Made by cda {4}. The method is from Geras and Sutton, <cite>Composite denoising autoencoders</cite> (2016).</footer>
</body>
</html>
)",
              title, subtitle, body, Html{style_sheet}, CDA_VERSION);
}

Html section(std::string_view heading, std::string_view introduction, const Html& body) {
  return html("<section><h2>{}</h2><p>{}</p>\n{}</section>\n", heading, introduction, body);
}

Html figure(std::string_view name, std::string_view detail, const Html& body) {
  return html("<figure><figcaption><b>{}</b> <span>{}</span></figcaption>\n{}</figure>\n", name, detail,
              body);
}

Html side_by_side(const Html& figures, std::size_t across) {
  return html("<div class=\"cards\" style=\"--across: {}\">\n{}</div>\n", across, figures);
}

Html strip(std::string_view name, std::string_view detail, const Html& body) {
  return html("<div class=\"strip\"><div>{} <span>{}</span></div>{}</div>\n", name, detail, body);
}

Html image(const Picture& picture, std::string_view description, std::size_t pixels) {
  return html(R"(<img alt="{}"{} src="data:image/png;base64,{}">)", description,
              pixels == 0 ? Html{} : html(R"( height="{}")", pixels), Html{base64(encode_png(picture))});
}

Html column_labels(const std::vector<std::string>& names) {
  Html labels;
  for (const std::string& name : names) labels += html(R"(<li><span title="{0}">{0}</span></li>)", name);
  return html("<ol class=\"columns\">{}</ol>\n", labels);
}

Html tiles(const std::vector<Fact>& facts) {
  Html items;
  for (const Fact& fact : facts) {
    items +=
        html("<div><dt>{}</dt><dd><b>{}</b><span>{}</span></dd></div>\n", fact.name, fact.value, fact.detail);
  }
  return html("<dl class=\"tiles\">\n{}</dl>\n", items);
}

Html table(const std::vector<Fact>& facts) {
  Html rows;
  for (const Fact& fact : facts) {
    rows += html("<tr><th scope=\"row\">{}</th><td>{}</td><td>{}</td></tr>\n", fact.name, fact.value,
                 fact.detail);
  }
  return html("<table>\n{}</table>\n", rows);
}

Html comparison_table(const std::vector<std::vector<std::string>>& rows) {
  Html lines;
  for (const auto& row : rows) {
    Html cells;
    for (const std::string& cell : row) {
      cells += html(&row == rows.data() ? R"(<th scope="col">{}</th>)" : "<td>{}</td>", cell);
    }
    lines += html("<tr>{}</tr>\n", cells);
  }
  return html("<table class=\"comparison\">\n{}</table>\n", lines);
}

}  // namespace cda
