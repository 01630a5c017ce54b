# `biospere book` executes the notebooks and then builds with these settings.
title: BioSpere
author: the BioSpere contributors
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [_build, ".*", notebooks/downloads]
execute:
  execute_notebooks: "off"
sphinx:
  recursive_update: true
  local_extensions:
    offline_assets: book/_ext
  config:
    mathjax_path: tex-svg-full.js
    myst_heading_anchors: 3
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    html_copy_source: false
    html_static_path: [book/_static]
    html_css_files: [book.css]
    html_context:
      default_mode: auto
    html_theme_options:
      navbar_persistent: []
      use_download_button: false
