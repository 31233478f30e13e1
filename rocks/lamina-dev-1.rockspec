-- In a checkout: luarocks --lua-version 5.4 make rocks/lamina-dev-1.rockspec
-- `make rock` gives a copy the version, and the URL to fetch.
rockspec_format = "3.0"
package = "lamina"
version = "dev-1"
source = { url = "git+file://." }
description = {
  summary = "Measures what is inside a 3D print without cutting it open",
  detailed = [[
Stiffness from image correlation, defects from thermography, and designs that tolerate the measured
scatter. It needs OpenBLAS and LAPACKE; plots and file formats need the libraries that the Makefile
lists.]],
  license = "MIT",
}
supported_platforms = { "linux" }
dependencies = { "lua >= 5.4, < 5.5", "argparse", "dkjson", "luafilesystem" }
build = {
  type = "command",
  build_command = "make",
  install_command = [[mkdir -p "$(BINDIR)" && cp build/bin/lamina "$(BINDIR)" &&
    cp -RL build/lib/lua/5.4/. "$(LIBDIR)" && cp -RL build/share/lua/5.4/. "$(LUADIR)"]],
  copy_directories = { "docs", "examples" },
}
