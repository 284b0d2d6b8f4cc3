site_name: gaplens
site_description: Find out whom a vision model fails, and how sure you can be.
site_dir: build/manual
use_directory_urls: false # so that the pages open from disk

theme:
  name: readthedocs # comes with MkDocs, and carries its own fonts
  highlightjs: false # it would load from the network
extra_css: [manual.css]

markdown_extensions:
  - codehilite: { noclasses: true, guess_lang: false }
  - toc: { permalink: true }

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Home: index.md
  - Tutorial: tutorial.md
  - Guides:
      - planning.md
      - choosing.md
      - gate.md
      - requirements.md
      - cards.md
      - classification.md
      - Run a classifier: classifiers.md
      - probabilities.md
      - detection.md
      - verification.md
      - regression.md
      - segmentation.md
      - open-answers.md
      - generative.md
      - Slices: slices.md
      - causes.md
      - Changed photos: conditions.md
      - review.md
      - remedies.md
      - The paper: paper.md
      - dollar-street.md
      - datasets.md
      - python.md
      - by-group.md
      - own-sql.md
  - Reference:
      - install.md
      - commands.md
      - settings.md
      - models.md
      - inputs.md
      - findings.md
      - report.md
      - sql.md
      - home.md
      - dagster.md
      - performance.md
  - Method:
      - Definitions: method.md
      - uncertainty.md
      - validation.md
      - glossary.md
  - Development:
      - architecture.md
      - Adding a metric: extending-sql.md
      - extending.md
