shared: at the top
