plugin_routing:
  modules:
    gone:
      tombstone: {removal_version: 2.0.0, warning_text: Use another.}
