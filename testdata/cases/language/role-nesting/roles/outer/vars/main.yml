outer_var: outer
inner_default: outer var
inner_var: outer var
