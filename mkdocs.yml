site_name: gaplens
site_description: Find out whom a vision model fails, and how sure you can be.
site_dir: build/manual
use_directory_urls: false # so that the pages open from disk

theme:
  name: readthedocs # comes with MkDocs, and carries its own fonts
  highlightjs: false # it would load from the network

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
