local cli = {}

function cli.main(argv)
  if argv[1] == "-e" then
    lamina = require "lamina"
    assert(load(argv[2]))()
  else
    arg = table.move(argv, 0, #argv, -1, {})
    assert(loadfile(argv[1]))(table.unpack(argv, 2))
  end
  return 0
end

return cli
