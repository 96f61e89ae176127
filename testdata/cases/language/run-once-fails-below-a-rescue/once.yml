- fail:
  run_once: true
