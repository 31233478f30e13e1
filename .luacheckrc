std = "lua54"
max_line_length = 100
files["spec"] = { std = "+busted" }
files["lua/lamina/meta"] = { unused_args = false, unused = false }
files["fuzz"] = { read_globals = { "check_mat" } }
