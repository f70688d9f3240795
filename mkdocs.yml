site_name: cda
site_dir: build/site
strict: true
use_directory_urls: false
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false
  features: [navigation.sections, content.code.copy]
markdown_extensions: [pymdownx.superfences, {toc: {permalink: true}}]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            docstring_style: numpy
            docstring_options: {warnings: false}
            filters: ["!^_"]
            inherited_members: true
            merge_init_into_class: true
            show_root_toc_entry: false
            show_source: false

nav:
  - index.md
  - install.md
  - Tutorials: [tables.md, score.md, classify.md, pictures.md, images.md, cells.md, counts.md, training.md]
  - Reference:
      - command.md
      - options.md
      - python.md
      - api.md
      - data.md
      - csv.md
      - model-file.md
      - export.md
      - denoise.md
      - report.md
      - search.md
      - gpu.md
      - clusters.md
      - glossary.md
  - How it works: [method.md, benchmarks.md, reproducing.md, probe.md, architecture.md]
