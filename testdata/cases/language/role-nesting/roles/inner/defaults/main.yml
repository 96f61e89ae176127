shared: inner default
inner_default: inner default
