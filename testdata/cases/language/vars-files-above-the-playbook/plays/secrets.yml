found: inner
