from: cached
