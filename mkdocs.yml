site_name: parsuite
site_description: Tagging and dependency parsing across domains, on a CPU
site_dir: build/site
exclude_docs: "*.py\n__pycache__/"
hooks: [docs/site_pages.py]
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: readthedocs
  highlightjs: false  # which would be fetched from another site

extra_css: [site.css]

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            heading_level: 3
            show_root_heading: true
            show_source: false
            show_bases: false
            show_if_no_docstring: true
            separate_signature: true
            members_order: source
            filters: ["!^_"]

nav:
  - Start:
      - Overview: index.md
      - tutorial.md
  - Parsing:
      - parsing.md
      - languages.md
      - raw-text.md
      - documents.md
      - tables.md
      - files.md
      - serving.md
  - Models:
      - training.md
      - adapting.md
      - annotating.md
      - network.md
      - transformer.md
      - other-methods.md
  - Evaluation:
      - scoring.md
      - comparing.md
      - forecasting.md
      - auditing.md
      - statistics.md
      - studies.md
      - classifying.md
  - Look-up:
      - figures.md
      - reference.md
      - options.md
      - api.md
      - changelog.md
  - The code:
      - contributing.md
      - architecture.md
