inner_var: inner var
