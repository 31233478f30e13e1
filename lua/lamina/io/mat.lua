-- MATLAB's files.
return { save = require "lamina.io.mat_save" }
