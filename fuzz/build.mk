# Compiles lamina and the fuzzer into $(BUILD) with clang. Run it through the Makefile.
include csrc/build.mk

# Only the readers report coverage, so the fuzzer spends no inputs on the branches of arithmetic.
$(BUILD)/obj/io/%.o $(BUILD)/obj/mesh/%.o: SANITIZERS += -fsanitize=fuzzer-no-link

# The kernels parse nothing and take minutes to instrument, so they come from the plain build.
KERNELS := $(call objects,$(filter %.kernel.c %.lanes.c,$(SOURCES)))
$(KERNELS): $(BUILD)/%: $(PLAIN)/%
	@mkdir -p $(@D)
	@cp $< $@

.PHONY: fuzzer
fuzzer: $(BUILD)/bin/fuzzer $(BUILD)/share/lua/5.4/lamina $(PRESENT:%=$(MODULES)/lamina/core/%.so)
	@:

$(BUILD)/obj/fuzzer.o: fuzz/fuzzer.c
	$(announce)
	@$(COMPILE)

$(BUILD)/bin/fuzzer: $(BUILD)/obj/fuzzer.o $(call objects,csrc/host/paths.c csrc/io/mat5_check.c) \
  $(MODULES)/lamina.so
	$(announce)
	@$(LINK) -fsanitize=fuzzer -Wl,-rpath,'$$ORIGIN/../lib/lua/5.4' $^ \
	  $(shell pkg-config --libs lua5.4 $(mat5_LIBRARIES))
